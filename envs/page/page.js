
"use strict";
// Draws the game in #data, or one of its `others`. Their text only ever becomes a text node.

const data = JSON.parse(document.getElementById("data").textContent);
const state = { step: 0, review: undefined };
let game, lastStep; // Of the game on show.

const PIPS = { C: "♣\ufe0e", D: "♦\ufe0e", H: "♥\ufe0e", S: "♠\ufe0e" };
const SYMBOLS = { skip: "⊘", reverse: "⇄", draw2: "+2", draw4: "+4", wild: "W", joker: "★" };
const MARGIN = { left: 36, right: 8, top: 8, bottom: 20 }; // Around the graph, in pixels.

const byId = (id) => document.getElementById(id);
const percent = (chance) => `${(100 * chance).toFixed(1)}%`;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function signed(change) {
  const size = Math.abs(100 * change).toFixed(1);
  return size === "0.0" ? size : (change < 0 ? "−" : "+") + size;
}

function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(byId("graph").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Cards

function face(number) {
  const [name, rank, suit] = game.cards[number];
  const symbol = SYMBOLS[rank] ?? rank;
  // A colour also has its initial, for those who cannot tell red from green.
  const corner = PIPS[suit] ? symbol + PIPS[suit] : (suit?.[0].toUpperCase() ?? "") + symbol;
  const pip = element("span", "pip", PIPS[suit] ?? symbol);
  const card = element("div", `card ${suit ?? "wild"}`, element("span", "corner", corner), pip);
  card.setAttribute("role", "img");
  card.setAttribute("aria-label", name);
  return card;
}

function chip(number) {
  const [name, rank, suit] = game.cards[number];
  return element("span", `chip ${suit ?? "wild"}`, PIPS[suit] ? rank + PIPS[suit] : name);
}

const back = () => element("div", "card back");
const phrase = (parts) => parts.map((part) => (typeof part === "number" ? chip(part) : part));
const sentences = (lines) => lines.flatMap((line) => [...phrase(line), " "]);

// The table

const isConcealed = (seat) => byId("conceal").checked && seat !== state.review.seat;

function drawSeat(step, seat) {
  const hand = step.hands[seat];
  const laid = seat === step.mover && !isConcealed(seat) ? hand.indexOf(step.lays) : -1;
  const slots = hand.map((card, place) =>
    element("div", place === laid ? "slot lays" : "slot", isConcealed(seat) ? back() : face(card)),
  );
  const name = element("div", "name", game.names[seat]);
  name.title = game.names[seat];
  const who = element("div", "who", name, element("div", "count", counted(hand.length, "card")));
  return element("div", seat === step.mover ? "seat mover" : "seat", who, element("div", "hand", ...slots));
}

function drawTable() {
  const step = game.steps[state.step];
  byId("seats").replaceChildren(...game.names.map((_, seat) => drawSeat(step, seat)));
  const order = game.names.length > 2 ? `play goes ${step.direction > 0 ? "↓" : "↑"}` : "";
  const inForce = step.suit ? game.suits[step.suit] : "any card";
  const penalty = step.pending ? `+${step.pending} waits` : "";
  const pile = (card, ...lines) => element("div", "pile", card, ...lines.map((x) => element("div", "", x)));
  byId("piles").replaceChildren(
    pile(back(), `stock ${step.stock}`, order),
    pile(face(step.top), inForce, penalty),
  );
  const ending = step.mover === null ? [element("strong", "", game.ending)] : [];
  byId("told").replaceChildren(...sentences(told(step)), ...ending);
}

// What happened, and then the cards that each seat got, unless its hand is hidden.
function told(step) {
  return [...step.told, ...step.gains.filter((_, seat) => !isConcealed(seat)).flat()];
}

// The review

function drawRated(label, rated) {
  return element(
    "div",
    "rated",
    element("span", "label", label),
    element("span", "", ...phrase(rated.words)),
    element("span", "figure", percent(rated.win_chance) + (rated.proved ? ", proved" : "")),
    element("p", "reason", rated.reason),
  );
}

function drawMoment(moment, seat) {
  const plain = moment.had_choice ? ["good", "Good"] : ["aside", "Forced"];
  const [style, grade] = moment.grade ? [moment.grade, `${moment.grade} ${signed(-moment.cost)}`] : plain;
  const heading = element("h2", "", `Move ${moment.number}: ${game.names[seat]}`);
  return [
    element("div", "heading", heading, element("span", `grade ${style}`, grade)),
    drawRated("Played", moment.played),
    ...(moment.better ? [drawRated("Better", moment.better)] : []),
  ];
}

function drawCoach() {
  const parts = game.reviews
    .filter((review) => !isConcealed(review.seat))
    .flatMap(({ seat, moments }) =>
      moments.filter((each) => each.number - 1 === state.step).flatMap((each) => drawMoment(each, seat)),
    );
  byId("coach").replaceChildren(...parts);
  byId("coach").hidden = !parts.length;
}

const mistakes = () => state.review.moments.filter((moment) => moment.grade);
const graphWidth = () => byId("graph").getBoundingClientRect().width - MARGIN.left - MARGIN.right;

// The line slopes with luck between the seat's moves, and drops straight down at a mistake.
function drawGraph() {
  const { start, moments, end } = state.review;
  const width = graphWidth();
  const height = byId("graph").getBoundingClientRect().height - MARGIN.top - MARGIN.bottom;
  const x = (step) => MARGIN.left + (width * step) / Math.max(lastStep, 1);
  const y = (chance) => MARGIN.top + height * (1 - chance);
  const points = [
    [0, start],
    ...moments.flatMap((each) => [[each.number - 1, each.before], [each.number - 1, each.played.win_chance]]),
    [lastStep, end],
  ].map(([step, chance]) => `${x(step)},${y(chance)}`);
  const line = (classes, x1, y1, x2, y2) => shape("line", { class: classes, x1, y1, x2, y2 });
  const label = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);
  byId("graph").replaceChildren(
    ...[0, 0.5, 1].flatMap((chance) => [
      line("rule", x(0), y(chance), x(0) + width, y(chance)),
      label(x(0) - 5, y(chance) + 4, "end", `${100 * chance}%`),
    ]),
    label(x(0), y(0) + 16, "start", "deal"),
    label(x(0) + width, y(0) + 16, "end", `move ${lastStep}`),
    shape("polygon", { class: "area", points: [`${x(0)},${y(0)}`, ...points, `${x(lastStep)},${y(0)}`].join(" ") }),
    shape("polyline", { class: "curve", points: points.join(" ") }),
    line("cursor", x(state.step), y(1), x(state.step), y(0)),
    ...mistakes().flatMap(({ number, grade, before, played }) => [
      line(`drop ${grade}`, x(number - 1), y(before), x(number - 1), y(played.win_chance)),
      shape("circle", { class: grade, cx: x(number - 1), cy: y(played.win_chance), r: 5 }),
    ]),
  );
}

function row(step, number, ...children) {
  const button = element("button", "", element("span", "number", number), ...children);
  button.dataset.step = step;
  button.onclick = () => goTo(step);
  return element("li", "", button);
}

function drawReview() {
  const { start, luck, skill, end, choices } = state.review;
  [...byId("tabs").children].forEach((tab, place) =>
    tab.setAttribute("aria-pressed", game.reviews[place] === state.review),
  );
  const sums = { Start: percent(start), Luck: signed(luck), Skill: signed(skill), End: percent(end) };
  byId("sums").replaceChildren(
    ...Object.entries(sums).map(([name, figure]) =>
      element("div", "", element("dt", "", name), element("dd", `figure ${name.toLowerCase()}`, figure)),
    ),
  );
  const found = mistakes().length ? counted(mistakes().length, "mistake") : "No clear mistake";
  byId("verdict").textContent = `${found} in ${counted(choices, "choice")}`;
  byId("mistakes").replaceChildren(
    ...mistakes().map((each) => row(each.number - 1, each.number, ...inBrief(each, each.grade))),
  );
}

function inBrief({ grade, cost, played, better }, label) {
  return [
    element("span", "what", ...phrase(better.words), ", not ", ...phrase(played.words)),
    element("span", `grade ${grade}`, `${label} ${signed(-cost)}`),
  ];
}

function drawHighlights() {
  const rows = [data, ...(data.others ?? [])]
    .filter((each) => each.highlight)
    .map((each) => {
      const button = element("button", "", ...inBrief(each.highlight, each.highlight.kind));
      button.setAttribute("aria-current", each === game);
      button.onclick = () => {
        openGame(each);
        byId("table").scrollIntoView({ block: "nearest" });
      };
      return element("li", "", button);
    });
  byId("highlights").replaceChildren(...rows);
  byId("dearest").hidden = !rows.length;
}

function drawLog() {
  const rows = game.steps.map((step, n) => row(n, n || "", element("span", "what", ...sentences(told(step)))));
  byId("log").replaceChildren(...rows);
}

// Moving about

function goTo(step) {
  state.step = Math.min(Math.max(step, 0), lastStep);
  byId("slider").value = state.step;
  byId("place").textContent = state.step ? `After move ${state.step} of ${lastStep}` : "The start";
  byId("first").disabled = byId("back").disabled = state.step === 0;
  byId("next").disabled = byId("last").disabled = state.step === lastStep;
  for (const button of document.querySelectorAll("[data-step]")) {
    button.setAttribute("aria-current", Number(button.dataset.step) === state.step);
  }
  const log = byId("log");
  log.scrollTop = log.children[state.step].offsetTop - log.clientHeight / 2;
  drawTable();
  drawCoach();
  if (state.review) drawGraph();
}

function nextMistake() {
  const steps = state.review ? mistakes().map((moment) => moment.number - 1) : [];
  return steps.find((step) => step > state.step) ?? steps[0] ?? state.step;
}

function show(review) {
  state.review = review;
  if (review) drawReview();
  drawLog();
  goTo(state.step);
}

function openGame(chosen) {
  game = chosen;
  byId("slider").max = lastStep = game.steps.length - 1;
  for (const id of ["title", "ending"]) byId(id).textContent = game[id];
  const tabs = game.reviews.map((review) => {
    const tab = element("button", "", game.names[review.seat]);
    tab.onclick = () => show(review);
    return tab;
  });
  byId("tabs").replaceChildren(...tabs);
  byId("review").hidden = !game.reviews.length;
  drawHighlights();
  state.step = game.highlight ? game.highlight.number - 1 : 0;
  show(game.reviews[0]);
}

const KEYS = {
  ArrowLeft: () => state.step - 1,
  ArrowRight: () => state.step + 1,
  Home: () => 0,
  End: () => lastStep,
  m: nextMistake,
  M: nextMistake,
};
document.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(KEYS, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  goTo(KEYS[event.key]());
});
for (const [id, key] of Object.entries({ first: "Home", back: "ArrowLeft", next: "ArrowRight", last: "End" })) {
  byId(id).onclick = () => goTo(KEYS[key]());
}
byId("slider").oninput = (event) => goTo(Number(event.target.value));
byId("conceal").onchange = () => show(state.review);
byId("graph").onclick = (event) => {
  const along = event.clientX - byId("graph").getBoundingClientRect().left - MARGIN.left;
  goTo(Math.round((lastStep * along) / graphWidth()));
};
window.addEventListener("resize", () => goTo(state.step));

byId("note").textContent = data.note;
openGame(data);
