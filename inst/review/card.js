// One finding's card: what was found, the rows and the plot that show it, and its controls.
/* global byId, html, counted, review, statusNames, correctionFault, decisions, plotOf */
/* exported cardOf, showDecision, suggestedFields */
"use strict";

// The decision that takes a finding's suggestion
function suggestedFields(finding) {
  return { decision: "wrong", corrected: finding.offer };
}

function claimOf(finding) {
  const value = (text, name) => html("b", { class: `value ${name}` }, text);
  if (finding.column.kind === "row") return ["The whole row is in question."];
  if (finding.lines.length > 1) {
    return [
      "A run of ",
      html("b", {}, counted(finding.lines.length, "row")),
      ", starting at ",
      value(finding.shown, "recorded"),
    ];
  }
  const recorded = ["Recorded ", value(finding.shown, "recorded")];
  if (finding.suggestion === undefined) return recorded;
  const link = finding.offer
    ? ", suggested "
    : finding.plot === "tally"
      ? ", expected "
      : ", expected about ";
  return [...recorded, link, value(finding.suggestion, "suggestion")];
}

function tableOf(finding) {
  const align = (column) => (column.kind === "number" ? "numeric" : "");
  const line = ({ role, flagged, label, cells }) => {
    if (role === "gap") {
      return html("tr", { class: role }, html("td", { colspan: finding.view.length + 1 }, label));
    }
    const cell = (column, k) => {
      const text = cells[k] ?? html("i", {}, "missing");
      const own = role === "own" && column === finding.column;
      const marked = own
        ? html("mark", {}, text)
        : flagged[k] === "1"
          ? html("u", { title: "Also a finding" }, text)
          : text;
      return html("td", { class: align(column) }, marked);
    };
    return html(
      "tr",
      { class: role },
      html("th", { scope: "row" }, label),
      ...finding.view.map(cell),
    );
  };
  const headings = finding.view.map((column) =>
    html("th", { scope: "col", class: align(column) }, column.name),
  );
  const title =
    finding.plot === "series"
      ? "With the rows before and after"
      : "This row, and the rows most like it";
  return html(
    "table",
    {},
    html("caption", {}, title),
    html("thead", {}, html("tr", {}, html("th", { scope: "col" }, review.heading), ...headings)),
    html("tbody", {}, ...finding.rows.map(line)),
  );
}

function cardOf(finding) {
  const card = byId("card").content.firstElementChild.cloneNode(true);
  const part = (selector) => card.querySelector(selector);
  const name = `finding ${finding.index + 1}`;
  card.id = `finding-${finding.index + 1}`;
  card.dataset.status = finding.status;
  part("h3").id = `${card.id}-heading`;
  card.setAttribute("aria-labelledby", part("h3").id);
  part(".number").append(counted(finding.index + 1));
  part(".who").append(`${review.heading} ${finding.label}`);
  part(".column").append(finding.column.name);
  part(".cause").append(finding.causeName);
  part(".status").append(statusNames[finding.status]);
  part(".claim").append(...claimOf(finding));
  // R's sentences put names in backticks.
  const evidence = (finding.evidence ?? "").split(/`([^`]+)`/);
  const isColumn = (text) => review.columns.some((column) => column.name === text);
  part(".evidence").append(
    ...evidence.map((text, k) =>
      k % 2 === 0 ? text : isColumn(text) ? html("b", {}, text) : `\`${text}\``,
    ),
  );
  part(".rows").append(tableOf(finding));
  part(".rows").setAttribute("aria-label", `Rows for ${name}`);
  part(".plot").append(plotOf(finding) ?? "");
  part(".decide .buttons").setAttribute("aria-label", `Decision on ${name}`);
  part(".suggested").append(`Use ${finding.offer}`);
  part(".suggested").hidden = !finding.offer;
  part(".correction").hidden = finding.column.kind === "row" || finding.lines.length > 1;
  listen(card, finding);
  showDecision(card, finding);
  return card;
}

function listen(card, finding) {
  const part = (selector) => card.querySelector(selector);
  const decide = (fields, typing) => decisions.change([[finding, fields]], typing);
  for (const decision of ["wrong", "right"]) {
    part(`.${decision}`).addEventListener("click", () => {
      decide({ decision: decisions.of(finding).decision === decision ? "" : decision });
    });
  }
  part(".suggested").addEventListener("click", () => decide(suggestedFields(finding)));
  // Each keystroke is stored, so that a reload in mid-word loses nothing.
  const [corrected, note] = [part(".corrected"), part(".note")];
  note.addEventListener("input", () => decide({ note: note.value }, note));
  corrected.addEventListener("input", () => {
    const text = corrected.value.trim();
    const usable = text !== "" && !correctionFault(finding, text);
    // The 13 on the way to "13,8" must not stay as the correction.
    decide(usable ? { decision: "wrong", corrected: text } : { corrected: "" }, corrected);
    if (usable || text === "") showFault(card, "");
  });
  corrected.addEventListener("change", () => {
    const fault = correctionFault(finding, corrected.value.trim());
    showFault(card, fault && `This correction is not recorded. ${fault}`);
  });
}

function showFault(card, fault) {
  card.querySelector(".fault").textContent = fault;
  card.querySelector(".corrected").setAttribute("aria-invalid", fault !== "");
}

function showDecision(card, finding) {
  const part = (selector) => card.querySelector(selector);
  const { decision, corrected, note } = decisions.of(finding);
  const changed = card.dataset.decision !== decision || corrected !== "";
  card.dataset.decision = decision;
  part(".wrong").setAttribute("aria-pressed", decision === "wrong");
  part(".right").setAttribute("aria-pressed", decision === "right");
  part(".suggested").setAttribute("aria-pressed", corrected === finding.offer);
  if (part(".note") !== document.activeElement) part(".note").value = note;
  // A refused correction stays in view, with its reason, until something else is decided.
  if (part(".corrected") !== document.activeElement && (changed || !part(".fault").textContent)) {
    part(".corrected").value = corrected;
    showFault(card, "");
  }
  const box = (name) => `${decision === name.toLowerCase() ? "☒" : "☐"} ${name}`;
  const correction =
    !part(".correction").hidden &&
    html("span", { class: "blank" }, "Correct value: ", html("b", {}, corrected));
  part(".printed").replaceChildren(
    ...[html("span", {}, box("Wrong")), html("span", {}, box("Right")), correction].filter(Boolean),
    html("span", { class: "blank" }, "Note: ", html("b", {}, note)),
  );
}
