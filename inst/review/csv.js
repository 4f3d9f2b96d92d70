// The decisions as a CSV file, with a line for each row of each finding, and back again.
/* global review, decisions, asNumber, correctionFault */
/* exported decisionsAsCsv, decisionsFromCsv */
"use strict";

// A spreadsheet would run a cell that starts with one of these. R takes the apostrophe off again.
const formulaStart = /^[=+\-@\t\r']/;

function csvCell(text) {
  const safe = formulaStart.test(text) && !isPlainNumber(text) ? `'${text}` : text;
  // A spreadsheet may split at semicolons or tabs too.
  return /^[\w.+-]*$/.test(safe) ? safe : `"${safe.replaceAll('"', '""')}"`;
}

function isPlainNumber(text) {
  return text === text.trim() && !Number.isNaN(asNumber(text));
}

function decisionsAsCsv() {
  const fields = ["column", "value", "cause", "suggestion", "decision", "corrected", "note"];
  const lines = review.findings.flatMap((finding) => {
    const { decision, corrected, note } = decisions.of(finding);
    const { column, cause, offer = "" } = finding;
    return finding.lines.map(({ keys, value }) => {
      return [...keys, column.name, value ?? "", cause, offer, decision, corrected, note];
    });
  });
  const rows = [[...review.keys, ...fields], ...lines];
  // The byte order mark tells Excel that the text is UTF-8.
  return `\uFEFF${rows.map((cells) => cells.map((cell) => csvCell(cell ?? "")).join(",") + "\r\n").join("")}`;
}

// Rows of cells, as in RFC 4180
function parseCsv(text, separator) {
  const cell = new RegExp(
    `(?:"((?:[^"]|"")*)"|([^${separator}\r\n]*))(${separator}|\r\n?|\n|$)`,
    "g",
  );
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(cell)) {
    const value = bare ?? quoted.replaceAll('""', '"');
    const guarded = value.startsWith("'") && formulaStart.test(value.slice(1));
    rows.at(-1).push(guarded ? value.slice(1) : value);
    if (end !== separator) rows.push([]);
  }
  return rows;
}

// A heading as it is after R or a spreadsheet has been through it
function plainHeading(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

// A cell as it is after a spreadsheet has dropped its spaces and leading zeros
function looseCell(text) {
  return text.trim().replace(/^0+(?=\d+$)/, "");
}

function sameValue(given, value) {
  const [a, b] = [asNumber(given.replace(",", ".")), asNumber(value)];
  // A spreadsheet saves the digits that it shows, which may be as few as six.
  return given.trim() === value.trim() || Math.abs(a - b) <= 1e-5 * Math.abs(b);
}

// A function from a line's ids, column and position to the lines of the page that it may mean
function lineFinder() {
  const lookups = [(text) => text, looseCell].map((form) => {
    const key = (ids, column) => JSON.stringify([ids.map((id) => form(id ?? "")), column.trim()]);
    const lines = new Map();
    for (const finding of review.findings) {
      for (const line of finding.lines) {
        const name = key(
          review.ids.map((id) => line.keys[review.keys.indexOf(id)]),
          finding.column.name,
        );
        if (!lines.has(name)) lines.set(name, []);
        lines.get(name).push({ finding, line });
      }
    }
    return (ids, column) => lines.get(key(ids, column));
  });
  return (ids, column) => lookups[0](ids, column) ?? lookups[1](ids, column) ?? [];
}

// Returns the `changes` that a file asks for, and the `faults` of the lines that were left out.
function decisionsFromCsv(text) {
  // The browser puts this mark in place of each letter that it cannot read.
  if (text.includes("\uFFFD")) {
    return { changes: [], faults: ['Some of its letters cannot be read. Save it as "CSV UTF-8".'] };
  }
  // A spreadsheet may have saved it with tabs, or with semicolons and decimal commas.
  const separator = text.match(/[,;\t]/)?.[0] ?? ",";
  const [header, ...rows] = parseCsv(text, separator);
  const position = (name) => {
    return header.includes(name)
      ? header.indexOf(name)
      : header.map(plainHeading).indexOf(plainHeading(name));
  };
  const absent = [...review.ids, "column", "decision"].filter((name) => position(name) < 0);
  if (absent.length > 0) {
    return { changes: [], faults: [`The file has no column named ${absent.join(" or ")}.`] };
  }
  const names = [...review.ids, "row", "column", "value", "decision", "corrected", "note"];
  const positions = new Map(names.map((name) => [name, position(name)]));
  const find = lineFinder();
  const changes = new Map();
  const faults = [];
  const disputed = new Set();
  rows.forEach((cells, index) => {
    const cell = (name) => cells[positions.get(name)] ?? "";
    const { finding, fields, fault } = readLine(cell, find, separator === ";");
    const earlier = changes.get(finding);
    if (fault) {
      faults.push(`Line ${index + 2} (${review.ids.map(cell).join("/")}): ${fault}`);
    } else if (
      earlier &&
      (earlier.decision !== fields.decision || earlier.corrected !== fields.corrected)
    ) {
      disputed.add(finding);
    } else if (finding) {
      changes.set(finding, { ...fields, ...earlier });
    }
  });
  for (const finding of disputed) {
    changes.delete(finding);
    faults.push(`Finding ${finding.index + 1} (${finding.label}): its lines disagree.`);
  }
  return { changes: [...changes], faults };
}

// One line's `finding` and `fields`, or its `fault`; neither if nothing is filled in
function readLine(cell, find, decimalComma) {
  // R writes an empty cell as NA.
  const given = (name) => (cell(name) === "NA" ? "" : cell(name));
  let corrected = given("corrected").trim();
  const decision = given("decision").trim().toLowerCase() || (corrected && "wrong");
  const note = given("note");
  if (!decision && !note) return {};
  if (!["", "wrong", "right"].includes(decision)) {
    return { fault: `"${cell("decision")}" is neither wrong nor right.` };
  }
  if (decision === "right" && corrected)
    return { fault: "it is marked right, but also corrected." };
  const named = find(review.ids.map(cell), given("column"));
  if (named.length === 0) return { fault: "this page has no such finding." };
  let found = named.filter(
    ({ line }) => !given("value") || sameValue(cell("value"), line.value ?? ""),
  );
  if (found.length === 0) return { fault: `the value is now ${named[0].line.value}.` };
  if (found.length > 1) found = found.filter(({ line }) => line.keys[0] === cell("row").trim());
  if (found.length !== 1) return { fault: "several findings have this id." };
  const { finding } = found[0];
  if (decimalComma && finding.column.kind === "number" && !finding.column.typed)
    corrected = corrected.replace(",", ".");
  const fault = correctionFault(finding, corrected);
  if (fault) return { fault: `"${corrected}" cannot be used. ${fault}` };
  return { finding, fields: { ...(decision && { decision, corrected }), ...(note && { note }) } };
}
