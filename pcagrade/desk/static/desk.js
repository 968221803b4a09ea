// Sends forms and swaps pages in place. What is typed and not yet saved stays with its answer.
"use strict";
const $ = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const browserId = sessionStorage.browser ||= String(Math.random());
const LOST = "The connection to the desk is lost. Is `pcagrade review` still running?";
const RESTARTED = "The desk has been started again. Open its new address in this tab, and what you typed will be there.";
// In milliseconds: a key that comes sooner than this after another was meant for the same page.
const IN_ONE_BREATH = 600;
let busy = false, isLost = false, fading, deafUntil = 0, shownAt = 0;

// Messages

function say(text, tone = "saved", choices = {}) {
  const note = Object.assign(document.createElement("div"), { className: tone, textContent: text });
  for (const [label, onclick] of Object.entries(choices)) {
    note.append(Object.assign(document.createElement("button"), { textContent: label, onclick }));
  }
  $("#news").replaceChildren(note);
  clearTimeout(fading);
  if (tone === "saved") fading = setTimeout(hush, 2500 + 60 * text.length);
}
const hush = () => $("#news").replaceChildren();

// The mark in the making

const items = () => all("[name=item]");
const shareOf = box => Number(box.dataset.share);
// It names the mark that was seen, so that no draft outlives a colleague's newer one.
const draftName = () => `draft ${$("#here").dataset.claim} ${$("#mark")[`seen-${$("#mark").at.value}`].value}`;

function sum() {
  const ticked = items().filter(box => box.checked), share = ticked.reduce((total, box) => total + shareOf(box), 0);
  return ticked.length ? String(Number(($("#mark").dataset.most * (share >= 0.9985 ? 1 : Math.max(share, 0))).toFixed(4))) : "";
}

function itemsForFullMarks() {
  let share = 0;
  return items().filter(box => shareOf(box) > 0 && share < 0.9985 && (share += shareOf(box)));
}

// Deductions alone come off full marks, for as long as they are alone.
function tick(changed) {
  const implied = all("[data-implied]");
  for (const box of implied) {
    delete box.dataset.implied;
    if (!implied.includes(changed)) box.checked = false;
  }
  const chosen = items().filter(box => box.checked);
  if (!implied.includes(changed) && chosen.length && chosen.every(box => shareOf(box) < 0)) {
    for (const box of itemsForFullMarks()) box.checked = true, box.dataset.implied = "";
  }
  $("#mark").points.value = sum();
}

function tickOnly(boxes, points) {
  for (const box of items()) box.checked = boxes.includes(box), delete box.dataset.implied;
  $("#mark").points.value = points;
  keepDraft();
}

function keepDraft() {
  const form = $("#mark"), values = selector => all(selector).map(box => box.value);
  sessionStorage[draftName()] = JSON.stringify({
    items: values("[name=item]:checked"),
    implied: values("[data-implied]"),
    leftOut: values("[type=checkbox][name=alike]:not(:checked)"),
    typed: form.points.value === sum() ? null : form.points.value,
    comment: form.comment.value,
  });
  $("#unsaved").hidden = false;
}

function restoreDraft() {
  const form = $("#mark"), draft = form && JSON.parse(sessionStorage[draftName()] || "null");
  if (!draft) return;
  for (const box of items()) {
    box.checked = draft.items.includes(box.value);
    box.toggleAttribute("data-implied", draft.implied.includes(box.value));
  }
  for (const box of all("[name=alike]")) box.checked = !draft.leftOut.includes(box.value);
  form.points.value = draft.typed ?? sum();
  form.comment.value = draft.comment;
  $("#unsaved").hidden = false;
}

// Undo

const undoList = () => `undo ${$("#undo")?.dataset.action}`;
const undos = () => JSON.parse(sessionStorage[undoList()] || "[]");
function setUndos(list) {
  sessionStorage[undoList()] = JSON.stringify(list.slice(-200));
  if ($("#undo")) $("#undo").disabled = !list.length;
}

// Talking to the desk

function ask(address, options = {}) {
  const headers = { "X-Marker": encodeURIComponent($("#marker")?.value || ""), "X-Browser": browserId };
  return fetch(address, { ...options, headers });
}

async function alone(work) {
  if (busy) return;
  document.body.classList.toggle("busy", busy = true);
  try {
    await work();
  } finally {
    document.body.classList.toggle("busy", busy = false);
  }
}

async function show(address, remember = true) {
  let page;
  try {
    const reply = await ask(address), text = await reply.text();
    page = new DOMParser().parseFromString(text, "text/html");
    if (!$("main", page)) return say(reply.status === 403 ? RESTARTED : text, "failed");
    address = $("#here", page)?.dataset.address || reply.url;
  } catch {
    return say(LOST, "failed"), isLost = true;
  }
  const isTheSame = new URL(address, location).href === location.href;
  for (const part of ["main", "#tabs", "title"]) $(part).replaceWith($(part, page));
  history[remember && !isTheSame ? "pushState" : "replaceState"](null, "", address);
  restoreDraft();
  if (!isTheSame) scrollTo(0, 0);
  ($("[data-focus]") || $("main")).focus({ preventScroll: true });
  shownAt = performance.now();
}

async function send(address, body, { working, isAnUndo, then = location.href } = {}) {
  let reply, outcome;
  if (working) say(working, "working");
  try {
    reply = await ask(address, { method: "POST", body });
    outcome = await reply.json();
  } catch {
    return say(`Not saved. ${reply ? "The desk failed; its terminal says why." : LOST}`, "failed");
  }
  if (isAnUndo) setUndos(undos().slice(0, -1));
  if (reply.status === 409) return offerChoices(address, body, outcome);
  if (!reply.ok) return say(`Not saved. ${reply.status === 403 ? RESTARTED : outcome.error}`, "failed", { Close: hush });
  if (body.has("at")) delete sessionStorage[draftName()];
  // After a change that cannot be undone, Undo must not reach past it to an older one.
  if (!isAnUndo) setUndos(outcome.undo ? [...undos(), { entry: outcome.undo, address: location.href }] : []);
  say(outcome.said);
  await show(outcome.go || then);
}

function offerChoices(address, sent, { error, seen }) {
  const look = () => alone(() => (hush(), show(location.href)));
  const insist = () => {
    const body = new FormData($("#mark"));
    for (const button of ["group", "automatic"]) if (sent.has(button)) body.set(button, "");
    for (const [handle, version] of Object.entries(seen)) body.set(`seen-${handle}`, version);
    alone(() => send(address, body));
  };
  const choices = Object.keys(seen).length ? { "Keep theirs": look, "Replace it with mine": insist } : { "Look again": look };
  say(`Not saved. ${error}`, "failed", choices);
}

setInterval(async () => {
  const answer = encodeURIComponent($("#here")?.dataset.claim || "");
  const status = await ask(`${document.body.dataset.pulse}&answer=${answer}`).then(reply => reply.status, () => 0);
  if (status === 403) say(RESTARTED, "failed");
  else if (!status && !isLost && !$("#news .failed")) say(`${LOST} Nothing can be saved until it is back.`, "failed");
  else if (status && isLost) say("The desk is back.");
  isLost = status !== 200;
}, 3000);

// The marker's hands

// A whole id is enough, even where other students' ids start with it.
function openTheOneFound(typed) {
  const links = all("#found tr:not([hidden]) a");
  (links.length === 1 ? links[0] : links.find(link => link.textContent.toLowerCase() === typed))?.click();
}

addEventListener("keydown", event => {
  const { key, target } = event, isAMove = key.startsWith("Arrow"), now = performance.now();
  const isTyping = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (key === "Escape" && isTyping) return $("main").focus({ preventScroll: true });
  if (key === "Enter" && target.matches("[data-opens]")) return openTheOneFound(target.value.trim().toLowerCase());
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.form) return target.form.requestSubmit();
  const isTheTargets = key === "Enter" ? target.matches("a, summary, button:not([type=button])") : isAMove && target.matches("pre, table, .wide, [type=radio]");
  if (isTyping || isTheTargets || event.ctrlKey || event.metaKey || event.altKey || key.length > 1 && !isAMove && key !== "Enter") return;
  // A key that is held down, or pressed ahead of the page, would mark an answer that nobody has read.
  const isABounce = key === "Enter" && now - shownAt < IN_ONE_BREATH && $("#unsaved")?.hidden && $("#mark").points.value;
  if (!isAMove && (busy || now < deafUntil || event.repeat || isABounce)) {
    deafUntil = now + IN_ONE_BREATH;
    if (!$("#news :is(.failed, .working)")) say("A key came before the page did, and was ignored.", "saved");
    return event.preventDefault();
  }
  const control = all("[data-key]").find(each => each.dataset.key.toLowerCase() === key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  if (!control.matches("textarea, input:not([type=checkbox])")) return control.click();
  control.focus();
  if (control.matches("input")) control.select();
});

addEventListener("click", event => {
  const { target } = event, link = target.closest("a[href]");
  if (target.closest("#full")) tickOnly(itemsForFullMarks(), $("#mark").dataset.most);
  else if (target.closest("#none")) tickOnly([], 0);
  else if (target.closest("summary") && event.detail) $("main").focus({ preventScroll: true });
  else if (target.closest("#undo")) {
    const { entry, address } = undos().at(-1);
    alone(() => send($("#undo").dataset.action, new URLSearchParams({ entry }), { isAnUndo: true, then: address }));
  } else if (link && !link.matches("[target], [download], [data-reload], .brand") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if ($("#news .failed")) hush();
    alone(() => show(link.href));
  }
});

addEventListener("submit", event => {
  event.preventDefault();
  const form = event.target, body = new FormData(form, event.submitter), address = form.getAttribute("action");
  if (body.get("automatic") === "group") body.set("group", "");
  if (form.method === "post") alone(() => send(address, body, { working: form.dataset.working }));
  else alone(() => show(`${address}&${new URLSearchParams(body)}`));
});

addEventListener("input", ({ target }) => {
  if (target.name === "item") tick(target);
  if (target.form && target.form === $("#mark")) keepDraft();
  else if (target.id === "marker") localStorage.marker = target.value;
  else if (target.form?.matches("[data-on-change]")) target.form.requestSubmit();
  else if (target.id === "find") {
    const plain = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    const words = plain(target.value).split(/\s+/);
    for (const row of $("#found").rows) row.hidden = !words.every(word => plain(row.textContent).includes(word));
  }
});

addEventListener("popstate", () => alone(() => (hush(), show(location.href, false))));

if ($("#marker")) $("#marker").value = localStorage.marker || "";
if ($("#here")) history.replaceState(null, "", $("#here").dataset.address);
restoreDraft();
$("[data-focus]")?.focus();
setUndos(undos());
