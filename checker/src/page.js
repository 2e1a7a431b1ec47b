// Runs the check on a receipt's page. Every sentence is in the page already, in its language; this only picks them.
import { demand } from "./bytes.js";
import { canonical } from "./log.js";
import { checkReceipt, compareWithForum, playOf } from "./receipt.js";

const AS_TEXT = {
  text: (value) => (typeof value === "string" ? value.replace(/\r\n?/g, "\n") : canonical(value)),
  time: (seconds) => `${new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`,
  moment: (microseconds) => AS_TEXT.time(Math.floor(microseconds / 1_000_000)),
};

// An element with data-shows="play.roll" must read exactly as that field of the checked receipt does.
function checkPage(page, receipt) {
  const play = playOf(receipt.command);
  const checked = { ...receipt, play };
  for (const element of page.querySelectorAll("[data-shows]")) {
    const { shows, as = "text" } = element.dataset;
    const value = shows.split(".").reduce((holder, name) => holder[name], checked);
    demand(element.textContent === AS_TEXT[as](value), `the page does not show ${shows} as it is logged`);
  }
  const shown = [...page.querySelectorAll("[data-die]")].map((die) => die.textContent.trim().split(/\s+/).join(" "));
  const drawn = (play.dice ?? []).map(([sides, face]) => `${face} d${sides}`);
  demand(shown.join() === drawn.join(), "the page does not show the logged dice");
  demand(page.querySelectorAll("[data-later]").length === receipt.later.length, "the page leaves out a later entry");
}

// Shows those children of an element whose data-when names this state.
function show(element, state) {
  element.dataset.state = state;
  for (const child of element.querySelectorAll(":scope > [data-when]")) child.hidden = child.dataset.when !== state;
}

function read(page) {
  try {
    return JSON.parse(page.dataset.receipt);
  } catch {
    return null;
  }
}

function run(page) {
  const receipt = read(page);
  const { verdict, states, reason } = checkReceipt(receipt, () => checkPage(page, receipt));
  for (const step of page.querySelectorAll("[data-step]")) show(step, states[step.dataset.step]);
  show(page.querySelector("#verdict"), verdict);
  if (verdict === "failed") {
    console.warn(`Rollwarden: ${reason}`);
    return;
  }
  const pasted = page.querySelector("#pasted");
  pasted.addEventListener("input", () => {
    show(page.querySelector("#comparison"), pasted.value.trim() ? compareWithForum(receipt, pasted.value) : "empty");
  });
  page.querySelector("#compare").hidden = false;
}

export function start(page) {
  show(page.querySelector("#verdict"), "checking");
  // After the first paint: a beacon's pairing takes a slow phone a second or so.
  setTimeout(() => run(page), 20);
}
