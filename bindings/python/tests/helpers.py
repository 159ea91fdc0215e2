from pautoml import PersonalizedClassifier, PersonalizedRegressor


def classifier(metric=None, **settings):
    """Quick, and the same on any machine."""
    return PersonalizedClassifier(metric, **{"max_trials": 3, "cv": 2, "n_jobs": 1} | settings)


def regressor(metric=None, **settings):
    return PersonalizedRegressor(metric, **{"max_trials": 3, "cv": 2, "n_jobs": 1} | settings)


def judge_of_costs(miss):
    """A simulated judge to whom a miss costs as much as `miss` false alarms."""

    def judge(question):
        left, right = (
            miss * s["missed"] + s["false_alarms"] for s in (question.left, question.right)
        )
        return "left" if left < right else "right"

    return judge
