"Marks a column of strings as free text, which is split into words, and not as categories."
struct FreeText{V<:AbstractVector}
    values::V
end

Base.length(text::FreeText) = length(text.values)

"""
    Table(columns)

A copy of named columns, for the default learners: a `NamedTuple`, a `Dict`, or pairs of a name and
a vector, such as `pairs(eachcol(frame))`. Numbers and dates are taken as such, and anything else,
`Bool` included, as categories. Any column may hold `missing`. See also [`FreeText`](@ref).
"""
@handle Table table

Table(table::Table) = table
Table(columns::NamedTuple) = Table(pairs(columns))

function Table(columns)
    rows = isempty(columns) ? 0 : length(last(first(columns)))
    table = @create Table table_create(rows::Csize_t)
    for (name, values) in columns
        add_column!(table, string(name), values)
    end
    return table
end

holds_numbers(values) = all(value -> value isa Union{Real,Missing} && !(value isa Bool), values)

function add_column!(table::Table, name::String, values::AbstractVector)
    rows = length(values)
    # With nothing in it, a column's kind is that of its element type.
    kind = nonmissingtype(eltype(values))
    is_blank = all(ismissing, values)
    if is_blank ? kind <: Real && kind != Bool : holds_numbers(values)
        numbers = doubles(values)
        @checked table_add_numbers(
            table::P, name::Cstring, numbers::Ptr{Cdouble}, rows::Csize_t, 1::Csize_t
        )
    elseif is_blank ? kind <: TimeType : all(value -> value isa Union{TimeType,Missing}, values)
        times = Float64[ismissing(date) ? NaN : datetime2unix(DateTime(date)) for date in values]
        @checked table_add_dates(table::P, name::Cstring, times::Ptr{Cdouble}, rows::Csize_t)
    else
        levels, codes = encode(values)
        @checked table_add_categories(
            table::P, name::Cstring, codes::Ptr{Int32}, rows::Csize_t,
            strings(levels)::Ptr{Cstring}, length(levels)::Csize_t,
        )
    end
end

function add_column!(table::Table, name::String, text::FreeText)
    texts = strings(skipmissing(text.values))
    pointers = fill(Cstring(C_NULL), length(text))
    GC.@preserve texts begin
        pointers[findall(!ismissing, collect(text.values))] = Base.unsafe_convert.(Cstring, texts)
        @checked table_add_text(table::P, name::Cstring, pointers::P, length(text)::Csize_t)
    end
end

"The distinct values in order of appearance, and each value's place among them from 0."
function encode(values, levels = unique(skipmissing(values)))
    places = Dict(level => Int32(place - 1) for (place, level) in enumerate(levels))
    return levels, Int32[get(places, value, -1) for value in values]
end

row_count(table::Table) = Int(@native table_row_count(table::P)::Csize_t)
Base.names(table::Table) = @names table_column_count table_column_name table
