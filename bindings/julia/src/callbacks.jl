# The library calls back only in the task that called it. An exception waits there, while the C
# frames return as usual, and is thrown from that call.

const HELD_EXCEPTION = :pautoml_held_exception

"Gives a closure an address. The handle that can call it must keep it among its roots."
mutable struct Callback
    body::Any
end

Base.unsafe_convert(::Type{P}, callback::Callback) = pointer_from_objref(callback)

"Calls the `Callback` at `data`, or gives `fallback` if it or an earlier one has thrown."
function call_back(data::P, fallback::T, arguments...)::T where {T}
    haskey(task_local_storage(), HELD_EXCEPTION) && return fallback
    body = (unsafe_pointer_to_objref(data)::Callback).body
    try
        return reenable_sigint(() -> convert(T, body(arguments...)))
    catch exception
        task_local_storage(HELD_EXCEPTION, with_backtrace(exception))
        return fallback
    end
end

with_backtrace(exception) = CapturedException(exception, catch_backtrace())
with_backtrace(exception::InterruptException) = exception

function throw_held_exception()
    exception = pop!(task_local_storage(), HELD_EXCEPTION, nothing)
    return isnothing(exception) ? nothing : throw(exception)
end
