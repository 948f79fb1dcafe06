
"use strict";
// Draws the game in #data, or one of its `others`. Their text only ever becomes a text node.

const data = JSON.parse(document.getElementById("data").textContent);
const state = { step: 0, review: undefined };
let game, lastMove; // Of the game on show.

const PIPS = { C: "♣\ufe0e", D: "♦\ufe0e", H: "♥\ufe0e", S: "♠\ufe0e" };
const SYMBOLS = { skip: "⊘", reverse: "⇄", draw2: "+2", draw4: "+4", wild: "W", joker: "★" };
const MARGIN = { left: 36, right: 8, top: 8, bottom: 20 }; // Around the graph, in pixels.
const CARD_WIDTHS = [52, 46, 41, 36, 32, 28, 25]; // In pixels. The last can still be read.
const BESIDE_TABLE = { plain: 140, reviewed: 280 }; // The height of all else that must be in view.
const UNIT = "points of win chance";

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

// A colour also has its initial, for those who cannot tell red from green.
function marks(number) {
  const [, rank, suit] = game.cards[number];
  return [SYMBOLS[rank] ?? rank, PIPS[suit] ?? suit?.[0].toUpperCase() ?? ""];
}

function face(number) {
  const [name, , suit] = game.cards[number];
  const [symbol, mark] = marks(number);
  const lines = [element("span", "", symbol), element("span", PIPS[suit] ? "" : "initial", mark)];
  const card = element("div", `card ${suit ?? "wild"}`, ...lines);
  card.setAttribute("role", "img");
  card.setAttribute("aria-label", name);
  return card;
}

function chip(number, briefly) {
  const [name, , suit] = game.cards[number];
  const [symbol, mark] = marks(number);
  return element("span", `chip ${suit ?? "wild"}`, PIPS[suit] ? symbol + mark : briefly ? mark + symbol : name);
}

const isCard = (part) => typeof part === "number";
const back = () => element("div", "card back");
const phrase = (parts) => parts.map((x) => (isCard(x) ? chip(x, parts.filter(isCard).length > 2) : x));
const sentences = (lines) => lines.flatMap((line) => [...phrase(line), " "]);

// The table

const isConcealed = (seat) => byId("conceal").checked && seat !== state.review.seat;

// Even the position in which a hidden hand declines an offer would give a card away.
const shownSteps = () =>
  [...game.steps.keys()].filter((n) => !(game.steps[n].declines && isConcealed(game.steps[n].mover)));
const stepAfter = (moves) => game.steps.findLastIndex((step) => step.moves <= moves);

function drawSeat(step, seat, better) {
  const hand = step.hands[seat];
  const cards = hand.map(isConcealed(seat) ? back : face);
  let count = counted(hand.length, "card");
  if (seat === step.mover && !isConcealed(seat)) {
    cards[hand.indexOf(step.lays)]?.classList.add("played");
    if (better !== step.lays) cards[hand.indexOf(better)]?.classList.add("better");
  } else if (step.mover === null && hand.length && !isConcealed(seat)) {
    count += `, worth ${counted(hand.reduce((sum, card) => sum + game.cards[card][3], 0), "point")}`;
  }
  const team = game.teams.length ? element("div", "team", `Team ${game.teams[seat]}`) : "";
  const who = element("div", "who", element("div", "name", game.names[seat]), team, element("div", "count", count));
  return element("div", seat === step.mover ? "seat mover" : "seat", who, element("div", "hand", ...cards));
}

function drawTable(step, moment) {
  const better = moment?.better?.words.find(isCard);
  byId("seats").replaceChildren(...game.names.map((_, seat) => drawSeat(step, seat, better)));
  const pile = (...parts) => element("div", "pile", ...parts);
  const penalty = step.pending ? element("strong", "", `${counted(step.pending, "card")} due`) : "";
  byId("piles").replaceChildren(
    pile(back(), `stock ${step.stock}`),
    pile(face(step.top), step.suit ? game.suits[step.suit] : "any card", penalty),
  );
  const now = [
    step.mover === null && game.ending,
    step.offer && !isConcealed(step.mover) && `${game.names[step.mover]} may ${step.offer}.`,
    step.mover !== null && step.direction < 0 && game.names.length > 2 && "Play goes upwards.",
  ];
  byId("told").replaceChildren(...told(step), element("strong", "", now.filter(Boolean).join(" ")));
}

// What everyone saw, and then what only one seat did, unless its hand is hidden.
function told(step) {
  const secrets = step.secrets.filter(([seat]) => !isConcealed(seat)).map(([, line]) => line);
  return sentences([...step.told, ...secrets]);
}

// Cards keep one size through a game: the largest at which its fullest table fits the window.
// Names go beside wide hands and above narrow ones, unless only the other way fits.
// If nothing fits, the lowest table wins.
function sizeCards() {
  const held = (step) => [...step.hands, ...step.secrets].flat(2).length;
  drawTable(game.steps.reduce((fullest, step) => (held(step) > held(fullest) ? step : fullest)));
  const seats = byId("seats");
  const heightWith = ([width, stacked]) => {
    seats.style.setProperty("--card", `${width}px`);
    seats.classList.toggle("stacked", stacked);
    return byId("table").offsetHeight;
  };
  const widths = CARD_WIDTHS.filter((width) => width <= Math.max(seats.offsetWidth / 8.5, 25)); // Seven to a row.
  const narrow = seats.offsetWidth < 500;
  const ways = widths.flatMap((width) => [[width, narrow], [width, !narrow]]);
  const heights = ways.map(heightWith);
  const room = document.documentElement.clientHeight - BESIDE_TABLE[state.review ? "reviewed" : "plain"];
  heightWith(ways[heights.findIndex((height) => height <= Math.max(room, Math.min(...heights)))]);
}

// The review

function drawRated(label, rated) {
  return element(
    "div",
    "rated",
    element("span", `label ${label.toLowerCase()}`, label),
    element("span", "", ...phrase(rated.words)),
    element("span", "figure", `${percent(rated.win_chance)} to win${rated.proved ? ", proved" : ""}`),
    element("p", "reason", rated.reason),
  );
}

function drawCost({ grade, cost, had_choice }) {
  if (!grade) return element("span", had_choice ? "cost good" : "cost aside", had_choice ? "Good" : "Forced");
  return element("span", `cost ${grade}`, `${grade[0].toUpperCase()}${grade.slice(1)}: ${signed(-cost)} ${UNIT}`);
}

function drawCoach(step, moment) {
  byId("coach").hidden = !moment;
  if (!moment) return byId("coach").replaceChildren();
  const heading = `${step.declines ? "Before move" : "Move"} ${moment.number}: ${game.names[step.mover]}`;
  byId("coach").replaceChildren(
    element("div", "heading", element("h2", "", heading), drawCost(moment)),
    drawRated("Played", moment.played),
    moment.better ? drawRated("Better", moment.better) : "",
  );
}

const mistakes = (...groups) => groups.flatMap((group) => state.review[group].map((n) => state.review.moments[n]));
// Slight mistakes stay out of the way until they are unfolded.
const shownMistakes = () => mistakes("dearest", "lesser", ...(byId("fold").open ? ["slight"] : []));
const graphWidth = () => byId("graph").getBoundingClientRect().width - MARGIN.left - MARGIN.right;

// The line slopes with luck between the seat's moves, and drops straight down at a mistake.
function drawGraph() {
  const { start, moments, end } = state.review;
  const width = graphWidth();
  const height = byId("graph").getBoundingClientRect().height - MARGIN.top - MARGIN.bottom;
  const x = (moves) => MARGIN.left + (width * moves) / Math.max(lastMove, 1);
  const y = (chance) => MARGIN.top + height * (1 - chance);
  const now = x(game.steps[state.step].moves);
  const points = [
    [0, start],
    ...moments.flatMap((each) => [[each.number - 1, each.before], [each.number - 1, each.played.win_chance]]),
    [lastMove, end],
  ].map(([moves, chance]) => `${x(moves)},${y(chance)}`);
  const line = (classes, x1, y1, x2, y2) => shape("line", { class: classes, x1, y1, x2, y2 });
  const label = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);
  byId("graph").replaceChildren(
    ...[0, 0.5, 1].flatMap((chance) => [
      line("rule", x(0), y(chance), x(0) + width, y(chance)),
      label(x(0) - 5, y(chance) + 4, "end", `${100 * chance}%`),
    ]),
    label(x(0), y(0) + 16, "start", "deal"),
    label(x(0) + width, y(0) + 16, "end", `move ${lastMove}`),
    shape("polygon", { class: "area", points: [`${x(0)},${y(0)}`, ...points, `${x(lastMove)},${y(0)}`].join(" ") }),
    shape("polyline", { class: "curve", points: points.join(" ") }),
    line("cursor", now, y(1), now, y(0)),
    ...shownMistakes().flatMap(({ number, grade, before, played }) => [
      line(`drop ${grade}`, x(number - 1), y(before), x(number - 1), y(played.win_chance)),
      shape("circle", { class: grade, cx: x(number - 1), cy: y(played.win_chance), r: 5 }),
    ]),
  );
}

// A tap near a mistake means that mistake, as a finger is wider than a move.
function stepOnGraph(clientX) {
  const moves = (lastMove * (clientX - byId("graph").getBoundingClientRect().left - MARGIN.left)) / graphWidth();
  const pixels = ({ number }) => (Math.abs(number - 1 - moves) * graphWidth()) / lastMove;
  const [nearest] = shownMistakes().sort((a, b) => pixels(a) - pixels(b));
  return nearest && pixels(nearest) < 14 ? nearest.step : stepAfter(Math.max(Math.round(moves), 0));
}

function row(step, number, ...children) {
  const button = element("button", "", element("span", "number", number), element("span", "what", ...children));
  button.dataset.step = step;
  button.onclick = () => jumpTo(step);
  return element("li", "", button);
}

function inBrief(moment, steps) {
  const { played, better, step } = moment;
  const offer = steps[step].offer ? ` (could ${steps[step].offer})` : "";
  return [...phrase(better.words), ", not ", ...phrase(played.words), offer, drawCost(moment)];
}

function drawReview() {
  const { start, luck, skill, end, choices, slight, slight_cost } = state.review;
  [...byId("tabs").children].forEach((tab, place) =>
    tab.setAttribute("aria-pressed", game.reviews[place] === state.review),
  );
  const sums = [
    ["Start", percent(start), "to win"],
    ["Luck", signed(luck), UNIT],
    ["Skill", signed(skill), UNIT],
    ["End", percent(end), "to win"],
  ].map(([name, figure, unit]) => [
    element("dt", "", name),
    element("dd", `figure ${name.toLowerCase()}`, figure),
    element("dd", "unit", unit),
  ]);
  byId("sums").replaceChildren(...sums.map((parts) => element("div", "", ...parts)));
  const groups = ["dearest", "lesser", "slight"];
  const found = mistakes(...groups).length;
  byId("verdict").textContent = `${found ? counted(found, "mistake") : "No clear mistake"} in ${counted(choices, "choice")}`;
  byId("folded").textContent = `${counted(slight.length, "slight one")}, under ${100 * slight_cost} ${UNIT}`;
  for (const group of groups) {
    byId(group).replaceChildren(...mistakes(group).map((x) => row(x.step, x.number, ...inBrief(x, game.steps))));
    byId(group).parentNode.hidden = !state.review[group].length;
  }
}

function drawHighlights() {
  const rows = [data, ...(data.others ?? [])]
    .filter((each) => each.highlight)
    .map((each) => {
      const what = element("span", "what", ...inBrief(each.highlight, each.steps));
      const button = element("button", "", what, element("span", "aside", each.highlight.kind));
      button.setAttribute("aria-current", each === game);
      button.onclick = () => {
        openGame(each);
        jumpTo(state.step);
      };
      return element("li", "", button);
    });
  byId("highlights").replaceChildren(...rows);
  byId("across").hidden = !rows.length;
}

// A move is told once its offers are over.
function drawLog() {
  const rows = game.steps.flatMap((step, n) =>
    step.moves === game.steps[n + 1]?.moves ? [] : [row(n, step.moves || "", ...told(step))],
  );
  byId("log").replaceChildren(...rows);
}

// Moving about

function goTo(wanted) {
  const shown = shownSteps();
  state.step = shown.find((n) => n >= wanted) ?? shown.at(-1);
  const step = game.steps[state.step];
  Object.assign(byId("slider"), { max: shown.length - 1, value: shown.indexOf(state.step) });
  byId("place").textContent = step.moves ? `After move ${step.moves} of ${lastMove}` : "The start";
  byId("first").disabled = byId("back").disabled = state.step === 0;
  byId("next").disabled = byId("last").disabled = state.step === shown.at(-1);
  byId("onward").hidden = !state.review;
  byId("onward").disabled = nextMistake() === undefined;
  for (const button of document.querySelectorAll("[data-step]")) {
    const current = button.closest("#log") ? stepAfter(step.moves) : state.step;
    button.setAttribute("aria-current", Number(button.dataset.step) === current);
  }
  const log = byId("log");
  log.scrollTop = log.querySelector('[aria-current="true"]').offsetTop - log.clientHeight / 2;
  const open = game.reviews.filter((review) => !isConcealed(review.seat));
  const moment = open.flatMap((review) => review.moments).find((each) => each.step === state.step);
  drawTable(step, moment);
  drawCoach(step, moment);
  if (state.review) drawGraph();
}

// Go there from anywhere on the page, and bring the position into view.
function jumpTo(step) {
  if (step === undefined) return;
  goTo(step);
  byId("board").scrollTop = 0;
  const { top, bottom } = byId("board").getBoundingClientRect();
  if (top < 0 || bottom > innerHeight - byId("next").parentNode.offsetHeight) scrollBy(0, top - 8);
}

function nextMistake() {
  const steps = (state.review ? shownMistakes() : []).map((moment) => moment.step).sort((a, b) => a - b);
  return steps.find((step) => step > state.step) ?? steps[0];
}

function show(review) {
  state.review = review;
  if (review) drawReview();
  drawLog();
  refit();
}

function refit() {
  sizeCards();
  goTo(state.step);
}

function openGame(chosen) {
  game = chosen;
  lastMove = game.steps.at(-1).moves;
  for (const id of ["title", "ending"]) byId(id).textContent = game[id];
  for (const id of ["setup", "rules"]) {
    byId(id).replaceChildren(...game[id].flatMap(([term, text]) => [element("dt", "", term), element("dd", "", text)]));
  }
  const tabs = game.reviews.map((review) => {
    const tab = element("button", "", game.names[review.seat]);
    tab.onclick = () => show(review);
    return tab;
  });
  byId("tabs").replaceChildren(...tabs);
  byId("review").hidden = !game.reviews.length;
  drawHighlights();
  state.step = game.highlight?.step ?? (game.at_the_end ? game.steps.length - 1 : 0);
  show(game.reviews[0]);
}

const BUTTONS = {
  first: () => goTo(0),
  back: () => goTo(shownSteps().findLast((n) => n < state.step) ?? 0),
  next: () => goTo(state.step + 1),
  last: () => goTo(Infinity),
  onward: () => jumpTo(nextMistake()),
};
const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last", m: "onward", M: "onward" };
for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
document.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(KEYS, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  BUTTONS[KEYS[event.key]]();
});
byId("slider").oninput = (event) => goTo(shownSteps()[event.target.value]);
byId("conceal").onchange = () => show(state.review);
byId("fold").ontoggle = () => goTo(state.step);
byId("graph").onclick = (event) => jumpTo(stepOnGraph(event.clientX));
window.addEventListener("resize", refit);

byId("note").textContent = data.note;
openGame(data);
