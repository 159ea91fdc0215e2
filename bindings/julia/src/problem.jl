"""
    Problem(targets; classify, options...)
    Problem(table, target; options...)

What C calls a task: the targets to predict, and how to validate on them. Numbers are a regression
unless `classify` is true, and anything else is classes. [`PAutoML.classes`](@ref) gives the order
of the columns of probabilities.

Options: `weights`, `groups`, `times`, `cohorts`, `positive` (a class), `class_shares`,
`feature_count`, and `holdout` (a share) or `folds` (a count, or pairs of training and validation
rows).
"""
@handle Problem task

function Problem(targets::AbstractVector; classify = !holds_numbers(targets), options...)
    rows = length(targets)
    if !classify
        values = doubles(targets)
        problem = @create Problem task_create_regression(values::Ptr{Cdouble}, rows::Csize_t)
        return set_up!(problem; options...)
    end
    any(ismissing, targets) && throw(ArgumentError("a target is missing; leave its row out"))
    levels, labels = encode(targets, sort(unique(targets)))
    count = length(levels)
    problem = @create Problem task_create_classification(
        labels::Ptr{Int32}, rows::Csize_t, count::Csize_t
    )
    name_classes!(problem, strings(levels))
    return set_up!(problem; options...)
end

function Problem(table::Table, target::Union{AbstractString,Symbol}; options...)
    return set_up!((@create Problem table_task(table::P, string(target)::Cstring)); options...)
end

function name_classes!(problem::Problem, names::Vector{String})
    @checked task_set_class_names(problem::P, names::Ptr{Cstring}, length(names)::Csize_t)
end

for option in (:weights, :times, :class_shares)
    @eval function set!(problem::Problem, ::Val{$(QuoteNode(option))}, values)
        @checked $(Symbol(:task_set_, option))(
            problem::P, doubles(values)::Ptr{Cdouble}, length(values)::Csize_t
        )
    end
end

function set!(problem::Problem, ::Val{:groups}, groups)
    any(ismissing, groups) && throw(ArgumentError("a row's group is missing"))
    codes = Int64.(last(encode(groups)))
    @checked task_set_groups(problem::P, codes::Ptr{Int64}, length(codes)::Csize_t)
end

function set!(problem::Problem, ::Val{:cohorts}, cohorts)
    levels, codes = encode(cohorts)
    @checked task_set_cohorts(
        problem::P, codes::Ptr{Int32}, length(codes)::Csize_t, length(levels)::Csize_t
    )
end

function set!(problem::Problem, ::Val{:positive}, class)
    label = findfirst(==(string(class)), classes(problem))
    isnothing(label) && throw(ArgumentError("$(repr(class)) is not one of $(classes(problem))"))
    @checked task_set_positive_class(problem::P, (label - 1)::Csize_t)
end

function set!(problem::Problem, ::Val{:feature_count}, count)
    @checked task_set_feature_count(problem::P, count::Csize_t)
end

function set!(problem::Problem, ::Val{:holdout}, share)
    @checked task_set_holdout(problem::P, share::Cdouble)
end

function set!(problem::Problem, ::Val{:folds}, count::Integer)
    @checked task_set_fold_count(problem::P, count::Csize_t)
end

function set!(problem::Problem, ::Val{:folds}, folds)
    for (training, validation) in folds
        @checked task_add_fold(
            problem::P, zero_based(training)::Ptr{UInt32}, length(training)::Csize_t,
            zero_based(validation)::Ptr{UInt32}, length(validation)::Csize_t,
        )
    end
end

zero_based(rows) = UInt32[row - 1 for row in rows]
rows_at(rows::Ptr{UInt32}, count) = Int.(copy_of(rows, count)) .+ 1

Base.copy(problem::Problem) = @create Problem task_copy(problem::P) problem

"The names of the classes, in the order of the columns of probabilities. Empty for regression."
classes(problem::Problem) = @names task_class_count task_class_name problem

output_count(problem::Problem) = Int(@native task_output_count(problem::P)::Csize_t)
direction(better::Symbol) = constant(better, (:lower, :unknown, :higher); first = -1)

"Predictions as Julia has them: a matrix of probabilities, or a vector of values."
shaped(values::Vector{Float64}, outputs) = outputs == 1 ? values : from_row_major(values, outputs)

"Predictions as C has them. A transposed matrix has the right length, so the shape is checked."
function flattened(predictions::AbstractVecOrMat, outputs)
    if size(predictions, 2) != outputs
        throw(DimensionMismatch("predictions need $outputs columns, not $(size(predictions, 2))"))
    end
    return row_major(predictions)
end

measure(data, rows, count, values, labels) = call_back(data, NaN, rows, count, values, labels)

"""
    add_metric!(metric, problem, name; better)

A metric of your own, usable wherever one is named. `metric(rows, predictions, decisions)` gets
decisions as indices of classes, and none for regression. `better` is `:higher`, `:lower` or
`:unknown`.
"""
function add_metric!(metric, problem::Problem, name::AbstractString; better::Symbol)
    outputs = output_count(problem)
    callback = Callback() do rows, count, values, labels
        predictions = shaped(copy_of(values, count * outputs), outputs)
        return metric(rows_at(rows, count), predictions, copy_of(labels, count) .+ 1)
    end
    entry = @cfunction(measure, Cdouble, (P, Ptr{UInt32}, Csize_t, Ptr{Cdouble}, Ptr{Int32}))
    push!(problem.roots, callback)
    @checked task_add_metric(
        problem::P, name::Cstring, direction(better)::Cint, entry::P, callback::P, C_NULL::P
    )
    return problem
end

"""
    score(problem, metric, predictions)

A metric of predictions for the problem's first rows, deciding for the most probable classes.
"""
function score(problem::Problem, metric::AbstractString, predictions::AbstractVecOrMat)
    values, value = flattened(predictions, output_count(problem)), Ref(NaN)
    @checked metrics_compute(
        problem::P, String[metric]::Ptr{Cstring}, 1::Csize_t, C_NULL::P,
        size(predictions, 1)::Csize_t, values::Ptr{Cdouble}, C_NULL::P, value::Ref{Cdouble},
    )
    return value[]
end
