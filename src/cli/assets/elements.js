// Elements, numbers and tables, for the page and the report. Text only ever enters as text nodes,
// so a class name or a cell can never become markup.
"use strict";

const MOST_CLASSES_IN_A_SMALL_MATRIX = 6;

const byId = (id) => document.getElementById(id);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// `kind` is a tag and its classes, such as "td.strong". Children that are absent or false are left out.
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.className = classes.join(" ");
  node.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}

function formatCount(count) {
  return count.toLocaleString("en-US", { maximumFractionDigits: count < 1 ? 1 : 0 });
}

function formatNumber(value) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-6)) return value.toExponential(2);
  if (size >= 1000) return value.toLocaleString("en-US", { maximumFractionDigits: 0 });
  return size === 0 || (size >= 0.01 && size < 10) ? value.toFixed(3) : value.toPrecision(size < 1 ? 2 : 4);
}

function cell(kind, content) {
  const node = content instanceof HTMLTableCellElement ? content : element(kind, content);
  if (node.childElementCount === 0) node.title = node.textContent; // In full, where the cell cuts it short.
  return node;
}

// Each cell is text, or a ready `td` or `th`.
function table(header, rows, kind = "table") {
  const head = element("thead", element("tr", header.map((text) => cell("th", text))));
  const body = element("tbody", rows.map((row) => element("tr", row.map((text) => cell("td", text)))));
  return element("div.scroll", element(kind, head, body));
}

// The first `shown` rows, and the others behind a click.
function longTable(makeHeader, rows, usuallyShown, noun) {
  const shown = rows.length > usuallyShown + 2 ? usuallyShown : rows.length;
  const rest = rows.slice(shown);
  return element("div", table(makeHeader(), rows.slice(0, shown)),
    rest.length > 0 && element("details", element("summary", `${rest.length} more ${noun}`), table(makeHeader(), rest)));
}

function paragraphs(text) {
  return text.split("\n").filter(Boolean).map((line) => element("p", capitalized(line)));
}

function card(title, ...children) {
  return element("section.card", element("h2", title), ...children);
}

// With two classes, each cell has a name.
function outcomeName(labels, positive, truth, decided) {
  if (!positive) return null;
  const names = labels[truth] === positive ? ["missed", "found"] : ["false alarms", "cleared"];
  return element("small", names[Number(truth === decided)]);
}

function confusionMatrix(labels, confusion, positive) {
  const isLarge = labels.length > MOST_CLASSES_IN_A_SMALL_MATRIX;
  const named = (lead, label) => (labels.length > 3 ? label : element("span", element("small", lead), label));
  const rows = confusion.map((counts, truth) => {
    const total = sum(counts);
    const cells = counts.map((count, decided) => {
      const node = element(truth === decided ? "td.good" : "td.bad", isLarge && count === 0 ? "" : formatCount(count),
        outcomeName(labels, positive, truth, decided));
      node.style.setProperty("--share", count > 0 ? Math.sqrt(count / total) : 0);
      node.style.width = isLarge ? `${90 / labels.length}%` : "";
      return node;
    });
    return [element("th", named("truly ", labels[truth])), ...cells];
  });
  const header = labels.map((label) => (isLarge && label.length > 3 ? element("span.upright", label) : named("says ", label)));
  return element("div", table(["", ...header], rows, isLarge ? "table.matrix.large" : "table.matrix"),
    labels.length > 3 && element("p.note", "Each row is a true class, and each column what the model says."));
}

function estimatesTable(estimates) {
  const entries = Object.entries(estimates);
  const hasIncumbent = entries.some(([, estimate]) => estimate.incumbent !== null);
  const rows = entries.map(([metric, { meaning, value, low, high, incumbent }]) => [
    element("td.long", metric, meaning !== "" && element("small", meaning)),
    element("td.strong", formatNumber(value)),
    low === null || low === high ? "" : `${formatNumber(low)} to ${formatNumber(high)}`,
    ...(hasIncumbent ? [formatNumber(incumbent)] : []),
  ]);
  const header = () => ["Metric", "Expected", "95% interval", ...(hasIncumbent ? ["Today"] : [])];
  return longTable(header, rows, 8, "metrics");
}

// The first paragraph is the finding, and stands out.
function finding(text) {
  const [first, ...rest] = paragraphs(text);
  first.className = "lead";
  return [first, ...rest];
}

// What the finished model will do and how well, after the card that says what it is for.
function resultCards(result, goal) {
  const isLarge = result.labels?.length > MOST_CLASSES_IN_A_SMALL_MATRIX;
  const title = result.labels && `Of ${formatCount(result.per)} new rows, expect`;
  const matrix = result.labels && confusionMatrix(result.labels, result.confusion, result.positive);
  const words = [result.errors, result.behaviour, result.limits, result.prevalence].filter(Boolean);
  return element("div.stack",
    element("div.pair",
      element("div.stack", goal, card("What the model will do", finding(words.join("\n")), !isLarge && matrix && [element("h3", title), matrix])),
      card("Expected on new rows", estimatesTable(result.estimates))),
    isLarge && card(title, matrix));
}
