#include "learners/dense/family.h"

#include "base/memory.h"

static const struct pa_learner *const learners[] = {&pa_linear_learner, &pa_mlp_learner,
                                                    &pa_kernel_learner, &pa_neighbours_learner,
                                                    &pa_bayes_learner};

#define MLP "model=mlp"
#define KERNEL "model=kernel"
#define LINEAR "model=linear"
#define WHITENED " scale=standard reduce=pca pca.spread=whitened"

static const char *const starts[] = {
    /* The first few suit most tables. */
    LINEAR,
    MLP " scale=bins mlp.rate=0.15 mlp.epochs=30",
    KERNEL,
    MLP " mlp.layers=3 mlp.width=48",
    MLP " mlp.dropout=0.2 mlp.decay=0.12 mlp.epochs=30",
    LINEAR " scale=bins linear.penalty=8 linear.sparsity=2",

    /* Quick enough for a large table in a short budget. */
    MLP " mlp.width=32 mlp.epochs=12 mlp.rate=0.15",
    MLP " mlp.width=32 mlp.epochs=12 mlp.rate=0.15 scale=bins",
    MLP " mlp.width=32 mlp.epochs=20 mlp.rate=0.15 mlp.decay=0.06" WHITENED " pca.components=32",
    KERNEL " kernel.centres=128 kernel.rounds=0 kernel.smoothness=1",

    /* Few rows, or much noise. */
    MLP " mlp.layers=1 mlp.decay=0.2",
    MLP " mlp.layers=1 mlp.width=32 mlp.dropout=0.25 mlp.decay=0.1 scale=bins",
    MLP " mlp.layers=1 mlp.width=128 mlp.dropout=0.1 mlp.gains=0.03 mlp.rate=0.05",
    MLP " mlp.width=32 mlp.gains=0.35 mlp.decay=0.15 mlp.dropout=0.05 scale=quantile",
    MLP " mlp.width=128 mlp.dropout=0.35 mlp.decay=0.1 mlp.gains=0.04 mlp.epochs=50",
    MLP " mlp.dropout=0.15 mlp.decay=0.08 scale=fine_bins mlp.epochs=20 mlp.width=48",
    "encode=target " MLP " mlp.dropout=0.1 mlp.decay=0.08 scale=quantile",

    /* Many interactions, or little noise. */
    MLP " mlp.layers=3 mlp.width=32 mlp.epochs=120",
    MLP " mlp.layers=3 mlp.epochs=100 mlp.decay=0.025 scale=standard",
    MLP " mlp.layers=3 mlp.epochs=70 mlp.rate=0.15 scale=bins mlp.dropout=0.03",
    MLP " mlp.layers=3 mlp.width=48 mlp.rate=0.15 scale=fine_bins",
    MLP " mlp.width=128 mlp.epochs=60 mlp.dropout=0.05 mlp.gains=0.06",
    MLP " mlp.epochs=60 mlp.dropout=0.03" WHITENED " pca.components=24",
    MLP " mlp.layers=3 mlp.epochs=90 mlp.gains=0.2 mlp.decay=0.06" WHITENED " pca.components=64",
    "encode=target " MLP " mlp.layers=3 mlp.epochs=80 mlp.gains=0.2 scale=quantile",

    /* Slow learning, for a longer budget. */
    MLP " mlp.layers=3 mlp.width=128 mlp.epochs=150 mlp.dropout=0.04 mlp.decay=0.03",
    MLP " mlp.layers=3 mlp.width=128 mlp.epochs=100 mlp.dropout=0.1 mlp.rate=0.12 scale=bins",

    KERNEL " kernel.smoothness=3 kernel.width=1 kernel.focus=0.9",
    KERNEL " kernel.smoothness=0.002 kernel.width=3 kernel.focus=1",
    KERNEL " kernel.smoothness=1 kernel.width=0.6 scale=standard",
    KERNEL " kernel.smoothness=0.5 kernel.width=1 scale=fine_bins",
    "encode=target " KERNEL " scale=quantile kernel.smoothness=0.3",
    KERNEL " kernel.smoothness=1" WHITENED " kernel.focus=1",
    KERNEL " select=best kernel.rounds=0 kernel.smoothness=0.5",
    KERNEL " kernel.centres=1024 kernel.smoothness=0.5",
    KERNEL
    " kernel.centres=1024 kernel.smoothness=0.002 kernel.rounds=0 kernel.width=2.5 select=all",
    KERNEL " kernel.centres=1024 kernel.smoothness=0.005 scale=bins kernel.width=2",

    LINEAR " linear.penalty=0.01 scale=standard",
    LINEAR " linear.penalty=0.3 linear.sparsity=3 scale=standard impute=median",
    LINEAR " linear.penalty=30 scale=quantile select=all",
    LINEAR " linear.penalty=10 linear.sparsity=4",
    LINEAR " linear.penalty=300 linear.sparsity=2 select=all",
    LINEAR " scale=bins linear.penalty=1 linear.sparsity=1",
    LINEAR " scale=fine_bins linear.penalty=40",
    "encode=target " LINEAR " select=best best.power=0.6",

    /* Other kinds of error, for the ensemble. */
    "model=neighbours neighbours.count=4 neighbours.rounds=1",
    "model=neighbours neighbours.count=32 neighbours.rounds=1",
    "model=neighbours reduce=pca pca.components=24 neighbours.count=8",
    "model=bayes",
    "model=bayes select=best scale=quantile bayes.smoothing=0.02 bayes.trust=0.8",
};

const struct pa_family pa_dense_family = {learners, PA_COUNT_OF(learners), starts,
                                          PA_COUNT_OF(starts)};
