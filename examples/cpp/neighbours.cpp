// From a table through questions to a prediction, with a C++ trainer and RAII around the handles.
#include <pautoml/pautoml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

namespace
{

template <typename... Parameters, typename... Arguments>
void call(pautoml_status (*function)(Parameters...), Arguments... arguments)
{
    pautoml_error error;
    if (function(arguments..., &error) != PAUTOML_OK) {
        throw std::runtime_error(error.message);
    }
}

template <typename Handle, typename Create, typename... Arguments>
auto create(void (*destroy)(Handle *), Create function, Arguments... arguments)
{
    Handle *handle = nullptr;
    call(function, &handle, arguments...);
    return std::unique_ptr<Handle, void (*)(Handle *)>(handle, destroy);
}

struct Table {
    std::vector<double> amounts;
    std::vector<int32_t> is_fraud;
};

class Neighbours
{
  public:
    Neighbours(const Table &table, const pautoml_job &job)
        : count(static_cast<ptrdiff_t>(pautoml_config_number(job.config, "neighbours.count", 1)))
    {
        for (size_t i = 0; i < job.training_count; i++) {
            rows.emplace_back(table.amounts[job.training[i]], table.is_fraud[job.training[i]]);
        }
        std::sort(rows.begin(), rows.end());
    }

    void predict(double amount, double *probabilities) const
    {
        const ptrdiff_t place =
            std::lower_bound(rows.begin(), rows.end(), std::pair(amount, 0)) - rows.begin();
        const auto first =
            rows.begin() + std::clamp<ptrdiff_t>(place - count / 2, 0,
                                                 static_cast<ptrdiff_t>(rows.size()) - count);
        const auto frauds =
            std::count_if(first, first + count, [](auto row) { return row.second; });
        probabilities[1] = (static_cast<double>(frauds) + 0.5) / static_cast<double>(count + 1);
        probabilities[0] = 1 - probabilities[1];
    }

  private:
    ptrdiff_t count;
    std::vector<std::pair<double, int32_t>> rows;
};

const Neighbours *model_of(uint64_t token)
{
    return reinterpret_cast<const Neighbours *>(token);
}

// No exception may cross into C, so it becomes the reason why the job failed.
pautoml_outcome fit(void *table, pautoml_job *job, uint64_t *token, pautoml_error *error) noexcept
{
    try {
        *token = reinterpret_cast<uint64_t>(new Neighbours(*static_cast<Table *>(table), *job));
        return PAUTOML_DONE;
    } catch (const std::exception &exception) {
        pautoml_error_set(error, PAUTOML_ERR_CALLBACK, exception.what());
        return PAUTOML_FAILED;
    }
}

pautoml_outcome predict(void *table, pautoml_job *job, uint64_t token, double *predictions,
                        pautoml_error *) noexcept
{
    for (size_t i = 0; i < job->validation_count; i++) {
        model_of(token)->predict(static_cast<Table *>(table)->amounts[job->validation[i]],
                                 predictions + 2 * i);
    }
    return PAUTOML_DONE;
}

void release(void *, uint64_t token) noexcept
{
    delete model_of(token);
}

// A simulated judge, to whom a miss costs ten false alarms. A real one would be shown the words.
pautoml_answer judge(void *, const pautoml_interview *interview) noexcept
{
    const auto cost = [&](size_t segment) {
        std::array<double, 4> counts{};
        pautoml_segments_confusion(pautoml_interview_segments(interview), segment, counts.data(),
                                   counts.size(), nullptr);
        return counts[1] + 10 * counts[2];
    };
    const pautoml_question &question = *pautoml_interview_question(interview);
    std::cout << question.left_words[0] << ", or " << question.right_words[0] << "?\n";
    return cost(question.left) < cost(question.right) ? PAUTOML_ANSWER_LEFT : PAUTOML_ANSWER_RIGHT;
}

int32_t decide(const pautoml_solution *solution, double amount)
{
    std::vector<double> predictions(2 * pautoml_solution_member_count(solution));
    for (size_t i = 0; i < pautoml_solution_member_count(solution); i++) {
        model_of(pautoml_solution_member(solution, i)->model)->predict(amount, &predictions[2 * i]);
    }
    int32_t decision = 0;
    call(pautoml_solution_predict, solution, predictions.data(), predictions.size(), 1, nullptr,
         &decision);
    return decision;
}

Table simulate_table()
{
    Table table;
    std::mt19937 random(1);
    std::uniform_real_distribution<double> uniform;
    for (int row = 0; row < 4000; row++) {
        table.amounts.push_back(uniform(random));
        table.is_fraud.push_back(uniform(random) < std::pow(table.amounts.back(), 4));
    }
    return table;
}

} // namespace

int main()
try {
    Table table = simulate_table();
    const auto task = create(pautoml_task_free, pautoml_task_create_classification,
                             table.is_fraud.data(), table.is_fraud.size(), 2);
    const auto space = create(pautoml_space_free, pautoml_space_create);
    call(pautoml_space_add_algorithm, space.get(), "model", "neighbours");
    call(pautoml_space_add_integer, space.get(), "neighbours.count", 2, 1000, PAUTOML_SCALE_LOG,
         50);

    const auto search = create(pautoml_search_free, pautoml_search_create, task.get(), space.get());
    call(pautoml_search_set_trial_budget, search.get(), 12);
    call(pautoml_search_set_trainer, search.get(), fit, predict, release, &table);
    call(pautoml_search_set_judge, search.get(), 10, judge, nullptr);
    call(pautoml_search_run, search.get());

    // At 0.72 the chance of fraud is about one in four, which this judge wants flagged.
    const auto solution = create(pautoml_solution_free, pautoml_search_solution, search.get());
    std::cout << pautoml_solution_rule_description(solution.get()) << '\n';
    return decide(solution.get(), 0.72) == 1 && decide(solution.get(), 0.2) == 0 ? 0 : 1;
} catch (const std::exception &exception) {
    std::cerr << exception.what() << '\n';
    return 1;
}
