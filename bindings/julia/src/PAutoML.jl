"""
AutoML that learns its metric from about ten "this outcome or that one?" answers.

A [`Search`](@ref) runs over the default learners and a [`Table`](@ref), or over closures of your
own. Indices start at 1, and predictions have a row for each row of data.
"""
module PAutoML

using Dates: DateTime, TimeType, datetime2unix

export PAutoMLError, JobFailure, FreeText, Table, Problem, Space, Objective, Search, Job, Model
export ErrorMatrix, LowRank, Sampler, Pool, Segments, Preference, Interview, Question, Solution
export add_metric!, add_limit!, add_algorithm!, add_real!, add_integer!, add_choice!
export add_condition!, add_start!, add_candidate!, add_judgement!, configure!, run!, cancel!
export ask!, tell!, tell_values!, tell_failure!, hand_back!, should_stop, report!, set_cost!
export leaderboard, importance, append_to!, resume!, fitted, question, answer!, explain
export next_config!, next_pair!, observe!, infer, choose, solve, estimates

# These names are common in other packages, so they are written `PAutoML.predict`.
public fit, fit!, predict, score, save, load, bytes, undo!, losses, seconds, features, metrics
public classes, members, rule, describe, confusion, is_settled, has_drifted, prior, default_space
public set_incumbent!, pause!, layers, configs, datasets, rank, version

include("native.jl")
include("callbacks.jl")
include("table.jl")
include("problem.jl")
include("space.jl")
include("objective.jl")
include("matrix.jl")
include("selection.jl")
include("solution.jl")
include("segments.jl")
include("preference.jl")
include("search.jl")
include("jobs.jl")
include("model.jl")
include("files.jl")

end
