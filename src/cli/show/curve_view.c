#include "cli/show/views.h"

enum {
    MOST_CURVE_POINTS = 200
};

static json_t *point_view(const pautoml_segments *segments, size_t segment, const size_t *axes)
{
    const double *values = pautoml_segments_values(segments, segment);
    return values != NULL ? numbers_json((double[]){values[axes[0]], values[axes[1]]}, 2)
                          : json_null();
}

json_t *curve_view(const pautoml_segments *segments, size_t segment)
{
    size_t axes[2];
    size_t on_curve[MOST_CURVE_POINTS];
    size_t count = 0;
    if (pautoml_segments_curve(segments, segment, axes, on_curve, MOST_CURVE_POINTS, &count,
                               NULL) != PAUTOML_OK ||
        count < 2) {
        return json_null();
    }
    json_t *points = json_array();
    for (size_t i = 0; i < count; i++) {
        points = with_item(points, point_view(segments, on_curve[i], axes));
    }
    return json_pack("{s[ss] so so so}", "axes", pautoml_segments_metric_name(segments, axes[0]),
                     pautoml_segments_metric_name(segments, axes[1]), "points", points, "choice",
                     point_view(segments, segment, axes), "incumbent",
                     point_view(segments, pautoml_segments_incumbent(segments), axes));
}
