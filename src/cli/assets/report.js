// The report of `pautoml fit --report`, drawn from the data inside it.
"use strict";

function goalCard({ result, limits, positive }) {
  return card(result.learned ? "Your preference" : "The metric",
    paragraphs(result.learned ?? `The search was for the best ${result.objective}.`),
    limits.length > 0 && element("p", `Hard limits: ${limits.join(", ")}.`),
    positive && element("p.soft", `Recall and precision are about the class “${positive}”.`));
}

// The ranked `entries` are [name, value]. Each gets a bar, as long as its share of the first.
function barRows(entries) {
  return entries.map(([name, value]) => {
    const bar = element("span.bar");
    bar.style.width = `${Math.max(0, (100 * value) / entries[0][1]) || 0}%`;
    return [name, formatNumber(value), element("td.wide", bar)];
  });
}

function importanceCard({ importance, result }) {
  const measured = importance.filter(({ rise }) => rise !== null).sort((a, b) => b.rise - a.rise);
  const unmeasured = importance.length - measured.length;
  const rows = barRows(measured.map(({ column, rise }) => [column, rise]));
  return card("Permutation importance",
    element("p.soft", `How much the ${result.labels ? "log loss" : "RMSE"} rises on held-out rows when a column is shuffled. Columns that say the same thing hide each other.`),
    longTable(() => ["Column", "Rise", ""], rows, 12, "columns"),
    unmeasured > 0 && element("p.soft", `The budget left no time for ${unmeasured} of the columns.`));
}

function progressCard({ history, result }) {
  return history.length > 0 && card("Progress",
    element("p.soft", `Each dot is a trial, and the line is the best so far. Lower is better${result.learned ? ", by your preference" : ""}.`), progressChart(history));
}

// From "model=boost boost.rate=0.2 ...", the learner and then its settings.
function configurationCell(config) {
  const [first, ...settings] = config.split(" ");
  const learner = first.replace("model=", "");
  return element("td.long", `${learner} `, element("span.soft", settings.map((text) => text.replace(`${learner}.`, "")).join(" ")));
}

function trialOutcome({ state, reason, row_share: share }) {
  return `${state}${share < 1 ? ` on ${Math.round(100 * share)}% of the rows` : ""}${reason ? `: ${reason}` : ""}`;
}

function leaderboardCard({ leaderboard, result }) {
  const rows = leaderboard.map((trial, rank) => {
    const weight = trial.state === "finished" ? result.members[trial.config] : undefined;
    return [String(rank + 1), configurationCell(trial.config), formatNumber(trial.loss),
      element("td.strong", weight ? `${Math.round(100 * weight)}%` : ""), formatNumber(trial.seconds),
      String(trial.folds), element("td.text", trialOutcome(trial))];
  });
  const header = () => ["#", element("th.text", "Configuration"), "Loss", "In the model", "Seconds", "Folds", element("th.text", "Outcome")];
  return card("Leaderboard", longTable(header, rows, 10, "trials"));
}

const report = JSON.parse(byId("data").textContent);
document.title = `A model of ${report.target}`;
byId("version").textContent = `version ${report.version}`;
byId("report").append(element("div.stack",
  element("div", element("h1", document.title), element("span.soft", `${report.result.file}, from ${report.table}: ${report.training}`)),
  goalCard(report),
  resultCards(report.result),
  element("div.pair",
    report.curve && card("The trade-off", element("p.soft", "What other decision rules would give, on held-out rows."), tradeOffChart(report.curve, { positive: report.positive, per: report.result.per, choiceName: "Closest to this model" })),
    progressCard(report)),
  importanceCard(report),
  leaderboardCard(report)));
