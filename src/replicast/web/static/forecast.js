// The forecast form, which answers as it is filled in.

import { Question, UNREACHABLE } from "./question.js";

// Text that is half typed is no mistake yet.
const MILLISECONDS_BEFORE_ERROR = 700;

export class Forecast extends Question {
  constructor(section) {
    super(section);
    this.slider = this.find("#forecast-slider");
    section.addEventListener("input", (event) => this.update(event));
    // A driver or an old browser may announce a choice by this event alone.
    section.addEventListener("change", ({ target }) => target.matches("select") && this.ask(false));
    section.addEventListener("keydown", ({ key, target }) => {
      if (key !== "Enter" || target.type !== "text") return;
      this.wantsView = true;
      this.ask();
    });
    this.set(this.remembered());
    this.ask(false);
  }

  update({ target, inputType }) {
    const { sentence, n, replication_n: size } = this.form.elements;
    if (target === this.slider) size.value = Number((10 ** target.value).toPrecision(2));
    if (target === sentence || target.name === "way") this.fill("choices", "");
    // Sizes that were typed for one finding say nothing of the next.
    if (target === sentence && inputType?.startsWith("insertFrom")) {
      n.value = size.value = "";
      this.wantsView = true;
    }
    if (!target.matches("select")) this.ask(false);
  }

  post(path) {
    return fetch(path, { method: "POST", body: new URLSearchParams(this.typed) });
  }

  // One request at a time, and the last one is always for what the form says now.
  async ask(isFinal = true) {
    clearTimeout(this.errorTimer);
    this.isOutdated = this.isAsking;
    if (this.isAsking) return;
    if (!isFinal && !this.isReady) {
      this.clearErrors();
      this.setAnswered(false);
      this.show({});
      return;
    }
    this.isAsking = true;
    this.dim();
    const reply = await this.post("/forecast")
      .then((response) => response.json())
      .catch(() => ({ error: UNREACHABLE }));
    this.isAsking = false;
    // A list of results that belongs to an earlier text must not choose among this one's.
    if (this.isOutdated && reply.choices) return this.ask(isFinal);
    if (!reply.error) this.showAnswer(reply);
    this.show(reply);
    if (this.isOutdated) return this.ask(isFinal);
    if (reply.error) {
      const delay = isFinal ? 0 : MILLISECONDS_BEFORE_ERROR;
      this.errorTimer = setTimeout(() => this.showError(reply), delay);
    }
  }

  show({ n = "", needed = "", replication_n: size, calibration }) {
    this.form.elements.n.placeholder = n;
    this.fill("needed", needed);
    if (!size) return;
    if (document.activeElement !== this.slider && !this.isOutdated) this.slider.value = Math.log10(size);
    this.slider.ariaValueText = `${size} participants`;
    if (calibration !== this.drawn) this.showTrackRecord(calibration);
  }

  async showTrackRecord(calibration) {
    this.drawn = calibration;
    this.fill("figures", "");
    const response = await fetch(`/track-record/${calibration}`).catch(() => null);
    const html = response?.ok ? await response.text() : "";
    if (calibration === this.drawn) this.fill("figures", html);
  }

  async contents(kind) {
    const response = await this.post(`/forecast/${kind}`).catch(() => null);
    if (response?.ok) return response.blob();
    this.showError(response ? await response.json() : { error: UNREACHABLE });
  }
}
