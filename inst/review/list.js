// The list of findings: its filters, its pages, and which card is the current one.
/* global byId, html, counted, review, statusNames, decisions, cardOf, showDecision */
/* exported list */
"use strict";

const list = (() => {
  const perPage = 25;
  const decisionNames = { "": "Undecided", wrong: "Wrong", right: "Right" };
  // For each filter, the text of the option that a finding falls under
  const filters = {
    column: (finding) => finding.column.name || "(whole row)",
    cause: (finding) => finding.causeName,
    status: (finding) => statusNames[finding.status],
    decision: (finding) => decisionNames[decisions.of(finding).decision],
  };
  const select = (name) => byId(`filter-${name}`);
  const controls = [...Object.keys(filters), "text"].map(select);
  // A finding stays in view until the filters change, so that it can be given a note once decided.
  let shown = review.findings;
  let cards = new Map();
  let position = 0;

  const page = () => Math.floor(position / perPage);

  function countOptions(name) {
    const counts = new Map(
      name === "decision" ? Object.values(decisionNames).map((text) => [text, 0]) : [],
    );
    for (const text of review.findings.map(filters[name]))
      counts.set(text, (counts.get(text) ?? 0) + 1);
    const chosen = select(name).value;
    const options = [...counts].map(([text, count]) =>
      html("option", { value: text }, `${text} (${counted(count)})`),
    );
    select(name).replaceChildren(html("option", { value: "" }, "All"), ...options);
    select(name).value = chosen;
  }

  function matches(finding) {
    const chosen = ([name, of]) => [of(finding), ""].includes(select(name).value);
    if (!Object.entries(filters).every(chosen)) return false;
    const wanted = select("text").value.trim().toLowerCase();
    const texts = [finding.label, finding.shown ?? "", decisions.of(finding).note];
    const inRun = () =>
      finding.lines.some(({ keys }) => keys.slice(1).some((key) => key?.toLowerCase() === wanted));
    return texts.some((text) => text.toLowerCase().includes(wanted)) || inRun();
  }

  function filter() {
    shown = review.findings.filter(matches);
    position = 0;
    draw();
  }

  function reset() {
    for (const control of controls) control.value = "";
    filter();
  }

  function draw(some = shown.slice(page() * perPage, (page() + 1) * perPage)) {
    cards = new Map(some.map((finding) => [finding, cardOf(finding)]));
    byId("findings").replaceChildren(...cards.values());
    if (some.length === 0)
      byId("findings").append(html("p", { class: "empty" }, "No finding matches the filters."));
    for (const [finding, card] of cards)
      card.addEventListener("focusin", () => mark(shown.indexOf(finding)));
    const pages = Math.ceil(shown.length / perPage);
    byId("pages").hidden = pages < 2;
    byId("page-text").textContent = `Page ${counted(page() + 1)} of ${counted(pages)}`;
    byId("previous").disabled = page() === 0;
    byId("next").disabled = page() >= pages - 1;
    const chosen = controls.map((control) => control.value).filter(Boolean);
    const all = counted(review.findings.length, "finding");
    byId("shown").textContent =
      chosen.length > 0 ? `${counted(shown.length)} of ${all}: ${chosen.join(", ")}` : all;
    byId("reset").hidden = chosen.length === 0;
    refresh();
    mark(position);
  }

  // What the filters show now: without those that a decision has since taken out of the filter
  function targets() {
    return shown.filter(matches);
  }

  function refresh() {
    for (const [finding, card] of cards) showDecision(card, finding);
    countOptions("decision");
    const some = targets();
    byId("bulk-label").textContent = `For all ${counted(some.length)}:`;
    for (const button of byId("bulk").querySelectorAll("button"))
      button.disabled = some.length === 0;
    byId("all-suggested").hidden = !some.some((finding) => finding.offer);
  }

  function mark(at) {
    position = at;
    for (const [finding, card] of cards)
      card.classList.toggle("current", finding === shown[position]);
  }

  function goTo(at) {
    if (shown.length === 0) return;
    position = Math.min(Math.max(at, 0), shown.length - 1);
    if (!cards.has(shown[position])) draw();
    const card = cards.get(shown[position]);
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
    mark(position);
  }

  Object.keys(filters).forEach(countOptions);
  for (const control of controls) control.addEventListener("input", filter);
  byId("reset").addEventListener("click", reset);
  byId("previous").addEventListener("click", () => goTo((page() - 1) * perPage));
  byId("next").addEventListener("click", () => goTo((page() + 1) * perPage));
  // Paper has no pages to turn, so it takes all that the filters show.
  addEventListener("beforeprint", () => draw(shown));
  addEventListener("afterprint", () => draw());

  return {
    filter,
    refresh,
    targets,
    current: () => ({ finding: shown[position], card: cards.get(shown[position]) }),
    move: (steps) => goTo(position + steps),
    reveal: (finding) => shown.includes(finding) && goTo(shown.indexOf(finding)),
  };
})();
