// The forecast form, which answers as it is filled in.

import { UNREACHABLE } from "./question.js";

const EXAMPLE = "The trained group recalled more words, t(98) = 2.10, p = .038.";
// Text that is half typed is no mistake yet.
const MILLISECONDS_BEFORE_ERROR = 700;

export function setUpForecast(question) {
  const { form } = question;
  const { way, sentence, n, field, calibration, replication_n: size } = form.elements;
  const slider = question.find("#forecast-slider");
  let isAsking = false;
  let isOutdated = false;
  let errorTimer;
  let drawn;

  const post = (path) =>
    fetch(path, { method: "POST", body: new URLSearchParams(new FormData(form)) });

  // One request at a time, and the last one is always for what the form says now.
  async function ask(isFinal) {
    clearTimeout(errorTimer);
    isOutdated = isAsking;
    if (isAsking) return;
    if (!isFinal && !form.elements[way.value].value.trim()) {
      question.clearErrors();
      question.setAnswered(false);
      n.placeholder = "";
      return;
    }
    isAsking = true;
    const reply = await post("/forecast")
      .then((response) => response.json())
      .catch(() => ({ error: UNREACHABLE }));
    isAsking = false;
    if (!reply.error) show(reply);
    if (isOutdated) return ask(isFinal);
    if (reply.error) {
      n.placeholder = "";
      question.find(".result").classList.add("stale");
      const delay = isFinal ? 0 : MILLISECONDS_BEFORE_ERROR;
      errorTimer = setTimeout(() => question.showError(reply, way.value), delay);
    }
  }

  function show(reply) {
    question.showAnswer(reply);
    n.placeholder = n.value ? "" : reply.n;
    if (document.activeElement !== slider && !isOutdated) {
      slider.value = Math.log10(reply.replication_n);
    }
    slider.ariaValueText = `${reply.replication_n} participants`;
  }

  async function showCalibration() {
    const name = (drawn = calibration.value);
    const fields = JSON.parse(calibration.selectedOptions[0].dataset.fields);
    const chosen = field.value;
    field.replaceChildren(new Option("any field", ""), ...fields.map((each) => new Option(each)));
    field.value = fields.includes(chosen) ? chosen : "";
    question.fill("figures", "");
    const response = await fetch(`/track-record/${name}`).catch(() => null);
    const html = response?.ok ? await response.text() : "";
    if (name === drawn) question.fill("figures", html);
  }

  function showWay() {
    for (const part of form.querySelectorAll("[data-way]")) {
      part.hidden = form.elements[part.dataset.way].disabled = part.dataset.way !== way.value;
    }
  }

  function update({ target, type }) {
    if ((type === "change") !== target.matches("select")) return;
    if (target === slider) size.value = Number((10 ** slider.value).toPrecision(2));
    if (target === calibration) showCalibration();
    if (target.name === "way") showWay();
    ask(false);
  }

  form.addEventListener("input", update);
  form.addEventListener("change", update);
  form.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target.type === "text") ask(true);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  question.find(".example").addEventListener("click", () => {
    form.reset();
    sentence.value = EXAMPLE;
    showWay();
    if (drawn !== calibration.value) showCalibration();
    field.value = "cognitive";
    ask(true);
  });
  question.onDownload(async (kind) => {
    const response = await post(`/forecast/${kind}`).catch(() => null);
    if (response?.ok) return response.blob();
    question.showError(response ? await response.json() : { error: UNREACHABLE }, way.value);
  });
  showCalibration();
}
