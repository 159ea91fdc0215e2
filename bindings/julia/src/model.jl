# The default learners, and the models that they make.

function Search(table::Table, target::Union{AbstractString,Symbol}; settings...)
    return Search(table, Problem(table, target); settings...)
end

function Search(
    table::Table, problem::Problem;
    seconds::Real = 10, catalog::Union{Space,Nothing} = nothing, settings...,
)
    owner = if isnothing(catalog)
        @create AutoML automl_create(table::P, problem::P, seconds::Cdouble) table
    else
        @create AutoML automl_create_catalog(table::P, problem::P, catalog::P) table
    end
    budget = isnothing(catalog) ? (;) : (; seconds)
    return Search((@native automl_search(owner::P)::P), owner, problem, (; budget..., settings...))
end

function automl_of(search::Search)
    search.owner isa AutoML && return search.owner
    throw(ArgumentError("this search has no default learners; use run!(search, fit, predict)"))
end

function run!(search::Search)
    automl_of(search)
    changing(() -> (@checked search_run(search::P)), search)
    return search
end

"""
    Model(search)

The default learners' best solution so far, with all that prediction needs. It outlives its search,
and many threads may predict with it.
"""
@handle Model model

Model(search::Search) = changing(() -> (@create Model automl_model(automl_of(search)::P)), search)
Base.copy(model::Model) = load(Model, bytes(model))
Base.names(model::Model) = @names model_column_count model_column_name model

function Solution(model::Model)
    solution = @native model_solution(model::P)::P
    return GC.@preserve model @create Solution solution_copy(solution::P)
end

classes(model::Model) = classes(Solution(model))

"""
    fit(columns, target; settings...)

The common job in one call, on every core. The settings are those of [`configure!`](@ref).
"""
function fit(columns, target; settings...)
    return Model(run!(Search(Table(columns), target; threads = 0, settings...)))
end

function predict(model::Model, columns)
    table = Table(columns)
    rows = row_count(table)
    return predicted(Solution(model), rows) do values, labels
        @checked model_predict(
            model::P, table::P, rows::Csize_t, values::Ptr{Cdouble}, labels::Ptr{Int32}
        )
    end
end

"How much log loss or RMSE rises when each column is shuffled; `NaN` where `seconds` ran out."
function importance(search::Search; seconds::Real = 10)
    automl = automl_of(search)
    columns = names(only(automl.roots))
    rises = zeros(length(columns))
    changing(search) do
        @checked automl_importance(
            automl::P, seconds::Cdouble, rises::Ptr{Cdouble}, length(rises)::Csize_t
        )
    end
    return Dict(zip(columns, rises))
end

"The default learners' steps and hyperparameters."
default_space(; classify::Bool) = @create Space learners_space(classify::Cint)

"A copy of the error matrix that the default learners steer by."
prior(; classify::Bool) = @create ErrorMatrix learners_prior(classify::Cint)
