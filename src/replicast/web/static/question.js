// One question of the page: its form, the errors beside its inputs, and its answer.

export const UNREACHABLE = "replicast does not answer. Is “replicast serve” still running?";

export class Question {
  constructor(section) {
    this.section = section;
    this.verb = section.dataset.verb;
    this.form = this.find("form");
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  // Parts are HTML in which the server has escaped all text.
  fill(part, html) {
    this.find(`[data-part="${part}"]`).innerHTML = html;
  }

  showAnswer({ opening, grounds }) {
    this.clearErrors();
    this.fill("opening", opening);
    this.fill("grounds", grounds);
    this.setAnswered(true);
    this.find(".spoken").textContent = this.find(".rc-answer").textContent;
  }

  setAnswered(isAnswered) {
    const hadFocus = this.find(".empty").contains(document.activeElement);
    this.find(".empty").hidden = isAnswered;
    this.find(".result").hidden = !isAnswered;
    this.find(".result").classList.remove("stale");
    if (isAnswered && hadFocus) {
      this.find(".result").tabIndex = -1;
      this.find(".result").focus({ preventScroll: true });
    }
  }

  // An earlier answer goes, since it no longer belongs to what the form says.
  showError({ error, input }, otherwise) {
    this.clearErrors();
    this.setAnswered(false);
    const place = this.find(`#${this.verb}-${input}`) ?? this.find(`#${this.verb}-${otherwise}`);
    this.find(`#${place.id}-error`).textContent = error;
    place.ariaInvalid = "true";
    place.closest("details")?.setAttribute("open", "");
  }

  clearErrors() {
    for (const error of this.form.querySelectorAll(".error")) error.textContent = "";
    for (const input of this.form.elements) input.ariaInvalid = null;
  }

  onDownload(contents) {
    for (const button of this.section.querySelectorAll("[data-download]")) {
      button.addEventListener("click", async () => {
        const kind = button.dataset.download;
        button.ariaBusy = "true";
        const blob = await contents(kind);
        button.ariaBusy = null;
        if (!blob) return;
        const link = document.createElement("a");
        link.href = URL.createObjectURL(blob);
        link.download = `${this.verb}.${kind === "report" ? "html" : "csv"}`;
        link.click();
        setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
      });
    }
  }
}
