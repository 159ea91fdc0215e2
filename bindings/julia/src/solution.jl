"Which models to run, how to combine them, and how to decide."
@handle Solution solution

struct RawMember
    config::Cstring
    fold::Csize_t
    seed::UInt64
    weight::Cdouble
    model::UInt64
end

struct RawEstimate
    metric::Cstring
    value::Cdouble
    low::Cdouble
    high::Cdouble
    incumbent::Cdouble
end

Base.copy(solution::Solution) = @create Solution solution_copy(solution::P)
output_count(solution::Solution) = Int(@native solution_output_count(solution::P)::Csize_t)

function classes(solution::Solution)
    output_count(solution) == 1 && return String[]
    return @names solution_output_count solution_class_name solution
end

function map_members(describe, solution::Solution)
    count = Int(@native solution_member_count(solution::P)::Csize_t)
    return GC.@preserve solution map(0:(count - 1)) do index
        describe(unsafe_load(@native solution_member(solution::P, index::Csize_t)::Ptr{RawMember}))
    end
end

"The models that a solution needs. `fold` is `nothing` for one that is trained on every row."
function members(solution::Solution)
    return map_members(solution) do member
        config, fold = unsafe_string(member.config), one_based(member.fold)
        return (; config, fold, member.seed, member.weight)
    end
end

"Each metric as it is expected on new rows: `(; value, low, high, incumbent)`, at 95%."
function estimates(solution::Solution)
    count = Int(@native solution_estimate_count(solution::P)::Csize_t)
    return GC.@preserve solution Dict(map(0:(count - 1)) do index
        raw = unsafe_load(@native solution_estimate(solution::P, index::Csize_t)::Ptr{RawEstimate})
        return unsafe_string(raw.metric) => (; raw.value, raw.low, raw.high, raw.incumbent)
    end)
end

"The decision rule in words."
function rule(solution::Solution)
    text = @native solution_rule_description(solution::P)::Cstring
    return GC.@preserve solution unsafe_string(text)
end

"Gives `fill!` room for the results of `rows` rows, and returns them as `predict` does."
function predicted(fill!, solution::Solution, rows::Integer)
    outputs, names = output_count(solution), classes(solution)
    values, labels = zeros(rows * outputs), zeros(Int32, rows)
    fill!(values, isempty(names) ? C_NULL : labels)
    isempty(names) && return values
    return (decisions = names[labels .+ 1], probabilities = shaped(values, outputs))
end

"""
    predict(model, columns)
    predict(member -> predictions, fitted)
    predict(solution, predictions_of_each_member)

A vector of values for regression, and `(; decisions, probabilities)` for classes. Decisions are
names of classes under the decision rule, and need not be the most probable.
"""
function predict(solution::Solution, each::AbstractVector{<:AbstractVecOrMat})
    allequal(size, each) || throw(DimensionMismatch("the members predicted different rows"))
    rows = size(first(each), 1)
    joined = reduce(vcat, [flattened(member, output_count(solution)) for member in each])
    return predicted(solution, rows) do values, labels
        @checked solution_predict(
            solution::P, joined::Ptr{Cdouble}, length(joined)::Csize_t, rows::Csize_t,
            values::Ptr{Cdouble}, labels::Ptr{Int32},
        )
    end
end

"""
    Pool(problem; rows)

Candidates' predictions for the problem's validation `rows`, or for all. Any objective is solved
from them with no training.
"""
@handle Pool pool

function Pool(problem::Problem; rows = 1:Int(@native task_row_count(problem::P)::Csize_t))
    return @create Pool pool_create(
        problem::P, zero_based(rows)::Ptr{UInt32}, length(rows)::Csize_t
    ) problem
end

output_count(pool::Pool) = output_count(only(pool.roots))

"`latency`, in seconds a row, and `bytes` serve the metrics `latency` and `size`."
function add_candidate!(pool::Pool, name::AbstractString, predictions; latency = NaN, bytes = NaN)
    values = flattened(predictions, output_count(pool))
    @checked pool_add(
        pool::P, name::Cstring, values::Ptr{Cdouble}, length(values)::Csize_t,
        latency::Cdouble, bytes::Cdouble,
    )
    return pool
end

"The model in use today, which questions and estimates are set against."
function set_incumbent!(pool::Pool, predictions)
    values = flattened(predictions, output_count(pool))
    @checked pool_set_incumbent(pool::P, values::Ptr{Cdouble}, length(values)::Csize_t)
    return pool
end

"The best ensemble, calibration and decision rule for an objective, or a metric's name."
solve(pool::Pool, objective) = @create Solution pool_solve(pool::P, as_objective(objective)::P)
