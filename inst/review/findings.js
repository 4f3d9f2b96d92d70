// The findings, from the flat tables that R/review-data.R writes.
/* global byId */
/* exported review, statusNames, asNumber, correctionFault */
"use strict";

const statusNames = {
  removed: "Likely wrong",
  suspect: "Suspect",
  kept: "Untidy",
  decided: "Decided earlier",
};

// As R names them, these would read as a lack of a decision.
const causeNames = { unknown: "cause unknown", undecided: "this value or another" };

const review = (() => {
  const data = JSON.parse(byId("data").textContent);
  const findings = data.findings.map((finding, index) => ({
    ...finding,
    index,
    causeName: causeNames[finding.cause] ?? finding.cause,
    // JSON has no infinite numbers.
    at: { Inf: Infinity, "-Inf": -Infinity }[finding.shown] ?? finding.at,
    column: data.columns[finding.column - 1] ?? { name: "", kind: "row" },
    view: data.views[finding.view - 1].map((column) => data.columns[column - 1]),
    lines: [],
    rows: [],
    marks: [],
  }));
  // Each line of a table starts with the number of its finding.
  for (const [number, value, ...keys] of data.lines) {
    findings[number - 1].lines.push({ value, keys });
  }
  for (const [number, role, flagged, label, ...cells] of data.rows) {
    findings[number - 1].rows.push({ role, flagged, label, cells });
  }
  for (const [number, ...mark] of data.marks) findings[number - 1].marks.push(mark);
  for (const [number, ...mark] of data.tallies) findings[number - 1].marks.push(mark);
  return { ...data, findings };
})();

// Unlike Number(), this takes neither "" nor "0x10" for a number.
function asNumber(text) {
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : NaN;
}

function isDate(text) {
  const time = Date.parse(`${text}T00:00Z`);
  return Number.isFinite(time) && new Date(time).toISOString().slice(0, 10) === text;
}

// Why a finding cannot take a corrected value, or "" if it can
function correctionFault(finding, text) {
  const { kind } = finding.column;
  if (text === "") return "";
  if (kind === "row" || finding.lines.length > 1) return "Only a single value can be corrected.";
  // A column of text has its own way to write a number or a date.
  if (finding.column.typed) return "";
  if (kind === "number" && !Number.isFinite(asNumber(text))) {
    return "Type a number such as 1234.5, with no commas or units.";
  }
  if (kind === "date" && !isDate(text)) return "Type a date such as 2024-12-31.";
  const clock = /^( ([01]\d|2[0-3])(:[0-5]\d){1,2})?$/;
  if (kind === "time" && !(isDate(text.slice(0, 10)) && clock.test(text.slice(10)))) {
    return "Type a time such as 2024-12-31 23:59:00.";
  }
  return "";
}
