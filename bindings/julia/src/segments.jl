"""
    Segments(pool; mode = :default, extra_metrics)
    Segments(values, ["recall" => :higher, "latency" => :lower])

The outcomes that a person can be shown: made from a pool, or given as a row of metric values each.
`segments[i]` is one outcome's metrics by name. The other mode is `:paper`.
"""
@handle Segments segments

mode_number(mode::Symbol) = constant(mode, (:default, :paper))

function Segments(pool::Pool; mode::Symbol = :default, extra_metrics = String[])
    return @create Segments segments_create(
        pool::P, mode_number(mode)::Cint,
        strings(extra_metrics)::Ptr{Cstring}, length(extra_metrics)::Csize_t,
    ) pool
end

function Segments(values::AbstractMatrix, metrics::AbstractVector{<:Pair})
    names, directions = strings(first.(metrics)), Cint[direction(last(pair)) for pair in metrics]
    return @create Segments segments_from_values(
        names::Ptr{Cstring}, directions::Ptr{Cint}, length(names)::Csize_t,
        flattened(values, length(names))::Ptr{Cdouble}, size(values, 1)::Csize_t,
    )
end

Base.length(segments::Segments) = Int(@native segments_count(segments::P)::Csize_t)

function Base.getindex(segments::Segments, segment::Integer)
    segment in 1:length(segments) || throw(BoundsError(segments, segment))
    return GC.@preserve segments metrics_at(segments.pointer, segment - 1)
end

"The names of the metrics that segments have, or that a preference weighs."
metrics(segments::Segments) = @names segments_metric_count segments_metric_name segments

function metrics_at(segments::P, index::Integer)
    names = @names segments_metric_count segments_metric_name segments
    values = @native segments_values(segments::P, index::Csize_t)::Ptr{Cdouble}
    return Dict(zip(names, copy_of(values, length(names))))
end

"What a segment does, in words."
function describe(segments::Segments, segment::Integer)
    return String(contents(@create Buffer segments_describe(segments::P, (segment - 1)::Csize_t)))
end

"Counts of validation rows, as `[true class, decided class]`. `nothing` if there are no classes."
function confusion(segments::Segments, segment::Integer)
    return GC.@preserve segments confusion_at(segments.pointer, segment - 1)
end

function confusion_at(segments::P, index::Integer)
    problem = @native segments_task(segments::P)::P
    count = Int(@native task_class_count(problem::P)::Csize_t)
    count == 0 && return nothing
    counts = zeros(count^2)
    @checked segments_confusion(
        segments::P, index::Csize_t, counts::Ptr{Cdouble}, length(counts)::Csize_t
    )
    return from_row_major(counts, count)
end
