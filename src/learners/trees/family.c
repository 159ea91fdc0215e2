/* The tree configurations that the prior measures, and chooses from. */
#include "learners/trees/family.h"

#define BOOST "model=boost"
#define OBLIVIOUS "model=boost boost.growth=oblivious"
#define XGBOOST "model=xgboost"
#define RANDOM " boost.thresholds=random"

static const char *const starts[] = {
    /* The first few suit most tables. */
    OBLIVIOUS " boost.leaves=32 boost.min_leaf=1 boost.l2=1 boost.bins=32 boost.rate=0.2",
    BOOST " boost.rate=0.2 boost.bins=48",
    OBLIVIOUS RANDOM " boost.leaves=32 boost.min_leaf=1 boost.bins=16 boost.rate=0.15",
    "model=extra extra.trees=48 extra.breadth=0.7 extra.min_leaf=2",
    BOOST " boost.leaves=40 boost.min_leaf=12 boost.bins=128 boost.rows=0.9 boost.features=0.7 "
          "boost.rate=0.12 boost.noise=0.4",
    OBLIVIOUS RANDOM " boost.leaves=4 boost.min_leaf=1 boost.l2=3 boost.rate=0.15 boost.rows=0.5",
    OBLIVIOUS " boost.leaves=64 boost.min_leaf=1 boost.l2=1",
    "model=forest forest.trees=48 forest.min_leaf=2",
    BOOST RANDOM " boost.leaves=8 boost.min_leaf=4 boost.bins=16 boost.l2=0.3",

    /* Quick enough for a large table in a short budget. */
    BOOST " boost.rate=0.4 boost.leaves=24 boost.min_leaf=20 boost.l2=3 boost.rows=0.5 "
          "boost.features=0.5 boost.bins=32 boost.rounds=40",
    BOOST " boost.rate=0.3 boost.leaves=64 boost.min_leaf=15 boost.l2=2 boost.rows=0.7 "
          "boost.features=0.8 boost.bins=48 boost.rounds=100",
    OBLIVIOUS
    " boost.rate=0.35 boost.leaves=64 boost.min_leaf=1 boost.l2=3 boost.rows=0.6 boost.rounds=120",
    BOOST " boost.rate=0.3 boost.leaves=6 boost.rows=0.5 boost.features=0.3 boost.bins=16 "
          "boost.rounds=200",
    "model=forest forest.trees=16 forest.min_leaf=4 forest.rows=0.4",
    "model=tree tree.depth=6",

    /* Few interactions, or much noise. */
    BOOST " boost.leaves=2 boost.rate=0.3 boost.rows=0.6 boost.bins=48 boost.min_leaf=5",
    BOOST RANDOM " boost.leaves=2 boost.rate=0.3 boost.min_leaf=3 boost.bins=32 boost.l2=3",
    BOOST RANDOM " boost.leaves=3 boost.rate=0.2 boost.min_leaf=5 boost.bins=16 boost.l2=0.3",
    BOOST
    " boost.leaves=4 boost.rate=0.12 boost.min_leaf=3 boost.rows=1 boost.noise=0 boost.bins=64",
    BOOST " boost.leaves=6 boost.min_leaf=25 boost.rows=0.5 boost.features=0.4 boost.rate=0.07",
    BOOST RANDOM " boost.leaves=16 boost.min_leaf=30 boost.noise=1 boost.rate=0.07",
    OBLIVIOUS " boost.leaves=8 boost.min_leaf=1 boost.bins=16 boost.l2=0.3 boost.rate=0.08",
    OBLIVIOUS RANDOM " boost.leaves=16 boost.min_leaf=1 boost.l2=15 boost.rows=0.5 boost.bins=12",

    /* Many interactions, or little noise. */
    BOOST " boost.leaves=48 boost.min_leaf=3 boost.l2=0.1 boost.noise=0.8 boost.bins=32",
    BOOST RANDOM " boost.leaves=32 boost.min_leaf=3 boost.l2=0.3 boost.bins=32",
    BOOST " boost.leaves=31 boost.min_leaf=15 boost.bins=256 boost.rows=1 boost.noise=0.3",
    BOOST " boost.leaves=64 boost.min_leaf=5 boost.bins=256 boost.rows=1 boost.noise=0.3 "
          "boost.rate=0.2 boost.l2=0.3",
    OBLIVIOUS " boost.leaves=256 boost.min_leaf=1 boost.l2=0.5 boost.bins=96 boost.rate=0.2 "
              "boost.rows=1 boost.noise=0.3",
    BOOST " boost.leaves=10 boost.min_leaf=2 boost.l2=0.03 boost.rows=1 boost.noise=0.2 "
          "boost.bins=96 boost.rate=0.15",
    OBLIVIOUS RANDOM " boost.leaves=256 boost.min_leaf=1 boost.l2=1 boost.bins=12 boost.rate=0.15",

    /* Many features. */
    BOOST " boost.leaves=8 boost.min_leaf=4 boost.features=0.15 boost.bins=16 boost.l2=0.2 "
          "boost.rows=0.7",
    OBLIVIOUS RANDOM
    " boost.leaves=32 boost.min_leaf=1 boost.features=0.3 boost.bins=12 boost.l2=0.2",
    BOOST " boost.leaves=24 boost.features=0.35 boost.bins=64 boost.rate=0.06",

    /* Categories as their mean target. */
    "encode=target " BOOST " boost.rate=0.12 boost.leaves=12 boost.features=0.7 boost.bins=32",
    "encode=target " OBLIVIOUS " boost.leaves=64 boost.min_leaf=1 boost.l2=3 boost.bins=32",
    "encode=target " BOOST RANDOM " boost.leaves=6 boost.bins=16",
    "encode=target model=extra extra.trees=64 extra.breadth=0.8 extra.min_leaf=3",

    /* Slow learning, for a longer budget. */
    BOOST " boost.rate=0.04 boost.leaves=20 boost.bins=48 boost.features=0.7 boost.rounds=3000",
    OBLIVIOUS
    " boost.rate=0.04 boost.leaves=32 boost.min_leaf=1 boost.l2=1 boost.bins=32 boost.rounds=3000",
    BOOST RANDOM " boost.rate=0.04 boost.leaves=12 boost.min_leaf=4 boost.l2=0.2 boost.rows=0.6 "
                 "boost.rounds=3000",
    BOOST " boost.rate=0.06 boost.leaves=64 boost.depth=16 boost.min_leaf=6 boost.bins=192 "
          "boost.rows=0.9 boost.features=0.85 boost.rounds=2000",
    OBLIVIOUS " boost.rate=0.07 boost.leaves=128 boost.min_leaf=1 boost.l2=1 boost.bins=64 "
              "boost.rows=0.9 boost.rounds=3000",

    /* Other kinds of error, for the ensemble. */
    "model=extra",
    "model=extra extra.trees=48 extra.breadth=1 extra.min_leaf=2",
    "model=extra extra.trees=64 extra.breadth=0.6 extra.min_leaf=6",
    "model=forest",
    "model=forest forest.trees=64 forest.breadth=0.75 forest.min_leaf=5",
    "model=forest forest.trees=48 forest.breadth=0.9",
    "encode=target " XGBOOST " xgboost.rate=0.2 xgboost.depth=4 xgboost.rounds=120",
    XGBOOST " xgboost.rate=0.15 xgboost.depth=7 xgboost.l1=0.3 xgboost.features=0.6 "
            "xgboost.rounds=120",
};

static const struct pa_learner *const learners[] = {&pa_boost_learner, &pa_extra_learner,
                                                    &pa_forest_learner, &pa_xgboost_learner,
                                                    &pa_tree_learner};

const struct pa_family pa_tree_family = {learners, PA_COUNT_OF(learners), starts,
                                         PA_COUNT_OF(starts)};
