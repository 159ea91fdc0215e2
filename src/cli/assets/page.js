// The comparison page. It shows the server's state and keeps none of its own, so a reload loses nothing.
"use strict";

const SIDES = ["left", "right"];
const KEYS = { arrowleft: "left", l: "left", 1: "left", arrowright: "right", r: "right", 2: "right", t: "tie", s: "skip", u: "undo", f: "stop" };
const IDLE_POLL_MILLISECONDS = 500;
const EAGER_POLL_MILLISECONDS = 100;
const MOST_STEPS_DRAWN = 20;

let shownTurn = 0;
let isOpen = false; // The question on the screen still takes an answer.
let pollTimer = 0;

const modelsTried = (count) => `${formatCount(count)} ${count === 1 ? "model" : "models"} tried`;

function showOnly(id) {
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== id;
  if (id !== "question") {
    byId("count").textContent = "";
    byId("steps").replaceChildren();
  }
}

function setOpen(open) {
  isOpen = open;
  byId("question").classList.toggle("answered", !open);
}

function showTrouble(message) {
  byId("trouble").textContent = message;
  byId("trouble").hidden = message === "";
}

// A phrase, with the numbers that differ from the other side's picked out.
function phrase(text, other) {
  const split = (words) => words.split(/(\d+(?:[.,]\d+)*)/);
  const theirs = split(other);
  return element("span.phrase", split(capitalized(text)).map((part, i) => (i % 2 === 1 && part !== theirs[i] ? element("b", part) : part)));
}

function bySide(draw, kind = "div.pair") {
  return element(kind, SIDES.map((side) => element(`div.${side}`, element("h3", capitalized(side)), draw(side))));
}

// For many classes: a line a class. The side that errs less is in bold.
function classTable(classes) {
  const counts = (errors) => SIDES.map((side, i) => element(errors[i] < errors[1 - i] ? `td.${side}.strong` : `td.${side}`, formatCount(errors[i])));
  const rows = classes.map((line) => [line.label, formatCount(line.rows), ...counts(line.missed), ...counts(line.wrongly_called)]);
  const header = () => ["Class", "Rows", ...["misses", "wrongly calls"].flatMap((kind) => SIDES.map((side) => element(`th.${side}`, `${capitalized(side)} ${kind}`)))];
  return longTable(header, rows, 6, "classes");
}

function errorsCard(question, target) {
  if (question.residuals) {
    const { edges, left, right } = question.residuals;
    return card("How far off each is", bySide((side) => residualChart(edges, question.residuals[side], Math.max(...left, ...right), target)));
  }
  const { outcomes } = question;
  if (!outcomes) return null;
  const title = [`Every outcome per ${formatCount(outcomes.per)} rows `, element("span.soft", `measured on ${formatCount(outcomes.held_out)} rows held out of training`)];
  const matrix = (side) => confusionMatrix(question.labels, outcomes[side], question.positive);
  if (question.labels.length <= MOST_CLASSES_IN_A_SMALL_MATRIX) return card(title, bySide(matrix));
  // Two full matrices of many classes are slow to draw, so they wait until they are wanted.
  const matrices = element("details", element("summary", "Both confusion matrices"));
  matrices.addEventListener("toggle", () => matrices.append(bySide(matrix, "div.stack")), { once: true });
  return card(title, classTable(outcomes.classes), matrices);
}

function rowsCard(question) {
  if (question.rows.length === 0) return null;
  const text = (value) => (typeof value === "number" ? formatNumber(value) : value);
  const verdict = (row, side) => (question.labels ? `${row[side] === row.truth ? "✓" : "✗"} ${row[side]}` : text(row[side]));
  const isText = question.columns.map((_, column) => question.rows.some((row) => /^[^\d+.-]/.test(row.cells[column] ?? "")));
  const aligned = (tag, value, column) => element(isText[column] ? `${tag}.text` : tag, value ?? "");
  const rows = question.rows.map((row) => [element("td.strong", text(row.truth)),
    ...SIDES.map((side) => element(`td.text.${side}`, verdict(row, side))), ...row.cells.map((value, column) => aligned("td", value, column))]);
  const header = ["Truth", ...SIDES.map((side) => element(`th.text.${side}`, `${capitalized(side)} says`)), ...question.columns.map((name, column) => aligned("th", name, column))];
  return card("Some rows on which they differ", table(header, rows, "table.rows"));
}

function learnedCard(question) {
  return card("What it has learned so far", finding(question.learned),
    question.choice && [element("h3", "Its present choice"), ...paragraphs(`${question.choice}.`)]);
}

function curveCard(question) {
  if (!question.curve) return null;
  const marks = SIDES.map((side) => ({ name: capitalized(side), kind: `mark ${side}`, point: question.curve.axes.map((metric) => question[side].metrics[metric]) }));
  return card("The trade-off", tradeOffChart(question.curve, { positive: question.positive, per: question.outcomes?.per, choiceName: "Present choice", marks }));
}

function showQuestion(question, target) {
  shownTurn = question.turn;
  byId("count").textContent = `Question ${question.question} of ${question.questions}`;
  const steps = question.questions <= MOST_STEPS_DRAWN ? question.questions : 0;
  byId("steps").replaceChildren(...Array.from({ length: steps }, (_, i) => element(i < question.question ? "i.done" : "i")));
  byId("denominator").textContent = question.denominator ? `What each model does ${question.denominator}.` : "";
  SIDES.forEach((side, index) => {
    const theirs = question[SIDES[1 - index]].words;
    byId(`${side}-words`).replaceChildren(...question[side].words.map((text, i) => phrase(text, theirs[i])));
  });
  byId("incumbent").hidden = !question.incumbent;
  byId("incumbent").replaceChildren(element("b", "Today’s model: "), question.incumbent ? `${question.incumbent.description}.` : "");
  byId("undo").disabled = !question.can_undo;
  byId("settled").hidden = !question.settled;
  byId("details").replaceChildren(...[errorsCard(question, target), element("div.pair", curveCard(question), learnedCard(question)), rowsCard(question)].filter(Boolean));
  setOpen(true);
  showOnly("question");
}

function showProgress({ phase = "Exploring", share = 0, trials = 0 } = {}) {
  const isExploring = phase === "Exploring";
  byId("phase").textContent = isExploring ? "Exploring models" : "Finding your model";
  byId("phase-note").textContent = isExploring ? "The first question comes in a moment." : "The rest of the search follows your answers.";
  // The questions come when half of the budget is spent.
  byId("progress").value = isExploring ? 2 * share : 2 * share - 1;
  byId("trials").textContent = trials > 0 ? modelsTried(trials) : "";
  showOnly("working");
}

function showResult(result) {
  byId("result").replaceChildren(element("div.stack",
    element("div", element("h1", "Your model is ready"), element("span.soft", `It is saved as ${result.file}. You can close this tab.`)),
    resultCards(result, result.learned && card("What it learned from your answers", finding(result.learned)))));
  showOnly("result");
}

function show(state) {
  const tried = state.question && state.progress?.trials ? ` · ${modelsTried(state.progress.trials)}` : "";
  byId("subject").textContent = `predicting ${state.target}${tried}`;
  showTrouble(state.failure ? `The search failed: ${state.failure}` : "");
  if (state.question && !state.result && !state.failure) {
    if (state.question.turn > shownTurn) showQuestion(state.question, state.target);
    return;
  }
  setOpen(false);
  if (state.failure) {
    showOnly(null);
  } else if (state.result) {
    showResult(state.result);
  } else if (shownTurn === 0 || state.progress?.phase === "Refining") {
    showProgress(state.progress);
  }
}

function pollIn(milliseconds) {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, milliseconds);
}

async function poll() {
  if (!byId("result").hidden) return;
  const state = await fetch("state").then((response) => response.json()).catch(() => null);
  if (state === null) {
    if (byId("result").hidden) showTrouble("pautoml is no longer running. Its terminal says how it ended.");
    pollIn(4 * IDLE_POLL_MILLISECONDS);
    return;
  }
  show(state);
  if (!state.result && !state.failure) pollIn(isOpen ? IDLE_POLL_MILLISECONDS : EAGER_POLL_MILLISECONDS);
}

async function answer(word) {
  if (!isOpen || (word === "undo" && byId("undo").disabled)) return;
  setOpen(false);
  await fetch(`answer?turn=${shownTurn}&answer=${word}`, { method: "POST" }).catch(() => setOpen(true));
  pollIn(0);
}

for (const button of document.querySelectorAll("[data-answer]")) {
  // The second click of a double click would answer a question that nobody has read.
  button.addEventListener("click", (event) => event.detail <= 1 && answer(button.dataset.answer));
}
document.addEventListener("keydown", (event) => {
  const word = KEYS[event.key.toLowerCase()];
  const isForBrowser = event.altKey || event.ctrlKey || event.metaKey || event.target.closest?.(".scroll");
  if (word && !isForBrowser && !event.repeat) {
    event.preventDefault();
    answer(word);
  }
});
poll();
