// The pages around the items. Their mark-up stands in templates/rater/screens.html.

import { questionOf } from "./concepts.js";
import { all, counted, keyOf, make, one } from "./dom.js";
import { DOUBLE_PRESS_MS } from "./look.js";

/** @type {Record<string, [heading: string, text: string]>} */
const NOTICES = {
  loading: ["One moment", "Loading…"],
  offline: ["The site cannot be reached", "Your answers are kept on this device. Trying again…"],
  saving: [
    "Saving your answers",
    "Keep this page open. If the connection is down, it goes on once that is back.",
  ],
  paused: ["The study is paused", "Your answers so far are kept. This page goes on when the study does."],
  closed: ["The study has closed", "It takes no more answers. Thank you for your time."],
  replaced: ["This place has gone to someone else", "If you want to go on, ask whoever runs the study."],
  withdrawn: ["You have withdrawn", "Your answers have been erased."],
  failed_training: [
    "The study ends here",
    "Too few training answers were right to go on. Thank you for your time.",
  ],
};
const TRAINING = {
  "": "",
  practice: " This is practice, and does not count.",
  examples: " The right answer is shown with each.",
  feedback: " After each, you see the right answer.",
};
let pressedAt = -Infinity;
for (const type of ["keydown", "click"])
  addEventListener(type, (event) => (pressedAt = event.timeStamp), true);

/**
 * @param {string} name
 * @param {Record<string, (Node | string)[]>} [slots]
 * @param {() => void} [goOn] what the primary button does
 */
export function showScreen(name, slots = {}, goOn) {
  const screen = one("#screen");
  screen.replaceChildren(one(`#${name}-screen`).content.cloneNode(true));
  for (const slot of all("[data-slot]", screen)) slot.replaceChildren(...(slots[slot.dataset.slot] ?? []));
  one("#picture").replaceChildren();
  delete one("#stage").dataset.place;
  one("#bench").hidden = true;
  screen.hidden = false;
  screen.dataset.name = name;
  one("main").scrollTop = 0;
  if (!goOn) return screen;
  const notBefore = pressedAt + DOUBLE_PRESS_MS;
  const button = one(".primary", screen);
  button.onclick = (/** @type {Event} */ event) => event.timeStamp >= notBefore && goOn();
  button.focus({ preventScroll: true });
  return screen;
}

/** @param {string} name */
export function showNotice(name) {
  const [heading, text] = NOTICES[name];
  showScreen("notice", { heading: [heading], text: [text] }).dataset.name = name;
}

/** @param {string} message */
export function complain(message) {
  const place = one("dialog[open] .error") ?? one("#screen .error");
  if (place) place.textContent = message;
}

/** What a block asks, with the definitions of its concepts. @param {Block} block @param {Page} page @param {Task} task */
export function announcement(block, page, task) {
  const concepts = page.active.map((concept) => {
    const definition = one(`#guide [data-concept="${concept}"]`).cloneNode(true);
    const { dir, lang, textContent } = definition.firstElementChild;
    definition.firstElementChild.replaceWith(make("h2", { dir, lang, textContent }));
    return definition;
  });
  const graded = block.training === "feedback" && task.pass_mark;
  const mark = graded ? ` To go on, you need ${Math.round(graded * 100)}% right at the first try.` : "";
  const question = page.active.length === 1 ? ["For each, say whether this applies"] : questionOf(page, task);
  const extent = `${counted(block.length, "item")}.${TRAINING[block.training]}${mark} `;
  return { task: [extent, ...question, ":"], concepts };
}

/** @param {Place | null} place @param {import("./route.js").Route} route @param {boolean} [atItem] */
export function showProgress(place, route, atItem = false) {
  one("#progress").value = place ? route.countBefore(place) / route.total : 1;
  one("#whereabouts").textContent =
    place && atItem ? `${route.name(place[0])} · ${place[1] + 1} / ${route.block(place[0]).length}` : "";
}

/** @param {import("./outbox.js").Outbox} outbox */
export function showSaved({ visits, failures, fragile }) {
  const mark = one("#saved");
  if (!mark) return;
  const behind = failures > 0 && visits.size > 0;
  const kept = fragile ? "keep this tab open" : `${visits.size} kept here`;
  mark.textContent = behind ? `Offline: ${kept}` : visits.size ? "Saving" : "Saved";
  mark.className = behind ? "behind" : "";
}

/** @param {number[] | undefined} shown the concepts of the block at hand */
export function openGuide(shown) {
  for (const section of all("#guide [data-concept]")) {
    section.hidden = shown !== undefined && !shown.includes(Number(section.dataset.concept));
  }
  one("#guide").showModal();
}

/** @param {(given: object) => void} onSubmit */
export function showSurvey(onSubmit) {
  const form = one("form", showScreen("survey"));
  const notBefore = pressedAt + 3 * DOUBLE_PRESS_MS;
  const fieldsets = all("fieldset", form);
  const focus = (/** @type {number} */ index) =>
    (fieldsets[index] ? one("input, textarea", fieldsets[index]) : one(".primary", form)).focus();
  form.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const target = /** @type {HTMLInputElement} */ (event.target);
    if (target.type !== "radio" || event.ctrlKey || event.metaKey || event.altKey) return;
    // A digit chooses and Enter passes over, so that the rhythm of rating cannot send an empty survey.
    const index = fieldsets.indexOf(target.closest("fieldset"));
    const chosen = all("input", fieldsets[index])[Number(keyOf(event)) - 1];
    if (!chosen && event.key !== "Enter") return;
    event.preventDefault();
    if (event.repeat || (!chosen && event.timeStamp < notBefore)) return;
    if (chosen) chosen.checked = true;
    focus(index + 1);
  };
  form.onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const data = new FormData(form);
    const difficulty = [...data].flatMap(([name, value]) =>
      name.startsWith("difficulty-") ? [[name.split("-")[1], Number(value)]] : [],
    );
    const answers = all("[data-kind]", form).map((fieldset, index) => {
      const value = data.get(`answer-${index}`);
      return value !== null && fieldset.dataset.kind === "scale" ? Number(value) : value;
    });
    onSubmit({ difficulty: Object.fromEntries(difficulty), answers });
  };
  focus(0);
}

/** @param {State} state */
export function showFinished({ completion_code, completion_url }) {
  const screen = showScreen("finished", { code: [completion_code] });
  one("[data-completion]", screen).hidden = !completion_code;
  if (completion_url)
    Object.assign(one("[data-return]", screen), { hidden: false, href: completion_url }).focus();
}
