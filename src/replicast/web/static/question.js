// One question of the page: its form, the errors beside its inputs, and its answer.

export const UNREACHABLE = "replicast does not answer. Is “replicast serve” still running?";

// A small label with a button that takes it away.
export function removable(words, remove) {
  const item = document.createElement("li");
  const button = document.createElement("button");
  Object.assign(button, { type: "button", textContent: "×", ariaLabel: `Remove ${words}` });
  button.addEventListener("click", remove);
  item.append(Object.assign(document.createElement("span"), { textContent: words }), button);
  return item;
}

export class Question {
  constructor(section) {
    this.section = section;
    this.verb = section.dataset.verb;
    this.form = this.find("form");
    this.form.addEventListener("submit", (event) => event.preventDefault());
    // On the section, since the choice among results stands beside the answer.
    section.addEventListener("input", ({ target }) => {
      if (target.closest(".results")) this.find(".results").removeAttribute("data-automatic");
      this.showWay();
    });
    addEventListener("pagehide", () => this.remember());
    this.find(".example").addEventListener("click", () => this.tryExample());
    for (const button of section.querySelectorAll("[data-download]")) {
      button.addEventListener("click", () => this.download(button));
    }
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  get way() {
    return this.form.elements.way.value;
  }

  // For each thing without which there is nothing to ask, the names of the inputs that give it.
  get needs() {
    return JSON.parse(this.find("[name=way]:checked").dataset.needs);
  }

  isGiven(name) {
    return this.form.elements[name]?.value.trim();
  }

  get isReady() {
    return this.needs.every((names) => names.some((name) => this.isGiven(name)));
  }

  get typed() {
    // Results that the verb chose are not the user's choice until one is touched.
    const automatic = this.find("[data-automatic] input")?.name;
    const isTyped = ([name, value]) => typeof value === "string" && name !== automatic;
    return [...new FormData(this.form)].filter(isTyped);
  }

  set(values) {
    for (const [name, value] of values) {
      for (const input of this.form.elements) {
        if (input.name !== name) continue;
        if (input.type === "radio" || input.type === "checkbox") input.checked ||= input.value === value;
        else input.value = value;
      }
    }
    this.showWay();
  }

  showWay() {
    for (const part of this.form.querySelectorAll("[data-ways]")) {
      part.hidden = !part.dataset.ways.split(" ").includes(this.way);
      for (const input of part.querySelectorAll("[name]")) input.disabled = part.hidden;
    }
  }

  remember() {
    sessionStorage.setItem(this.verb, JSON.stringify(this.typed));
  }

  remembered() {
    return JSON.parse(sessionStorage.getItem(this.verb) ?? "[]");
  }

  tryExample() {
    this.form.reset();
    this.fill("choices", "");
    this.set(Object.entries(JSON.parse(this.form.dataset.example)));
    this.wantsView = true;
    this.ask();
  }

  // Parts are HTML in which the server has escaped all text. Focus and folds survive.
  fill(name, html) {
    const part = this.find(`[data-part="${name}"]`);
    if (!part || (part.filled === html && name !== "choices")) return;
    const focused = part.contains(document.activeElement) ? document.activeElement : null;
    const wasOpen = part.querySelector("details")?.open;
    const scrolled = part.querySelector(".results div")?.scrollTop;
    part.innerHTML = part.filled = html;
    if (wasOpen) part.querySelector("details")?.setAttribute("open", "");
    if (scrolled) part.querySelector(".results div")?.scrollTo(0, scrolled);
    [...part.querySelectorAll("[name]")]
      .find(({ name, value }) => name === focused?.name && value === focused.value)
      ?.focus({ preventScroll: true });
  }

  dim() {
    this.find(".result").classList.add("stale");
  }

  showAnswer(parts) {
    this.clearErrors();
    for (const name of ["choices", "opening", "notes", "grounds", "appendix"]) {
      this.fill(name, parts[name] ?? "");
    }
    this.showOptionsInForce();
    this.setAnswered(true);
    this.find(".spoken").textContent = this.find(".rc-answer").textContent;
    // On a phone the answer lies below the form.
    const { top } = this.find(".result").getBoundingClientRect();
    if (this.wantsView && (top > innerHeight / 2 || top < 0)) this.find(".outcome").scrollIntoView();
    this.wantsView = false;
  }

  // No option applies unseen: each that was set stands above the answer.
  showOptionsInForce() {
    const items = [];
    for (const input of this.form.querySelectorAll(".input [id][name]:enabled")) {
      if (input.type === "file" || this.needs.some(([name]) => name === input.name)) continue;
      const isTick = input.type === "checkbox";
      if (isTick ? !input.checked : input.options ? input.selectedIndex < 1 : !input.value.trim()) continue;
      const value = isTick ? "" : `: ${input.selectedOptions?.[0].text.split(":")[0] ?? input.value}`;
      items.push(
        removable(input.labels[0].textContent.trim() + value, () => {
          if (input.options) input.selectedIndex = 0;
          else if (isTick) input.checked = false;
          else input.value = "";
          this.ask();
        }),
      );
    }
    this.find(".in-force").replaceChildren(...items);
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
  showError({ error, input }) {
    this.clearErrors();
    this.setAnswered(false);
    this.fill("choices", "");
    const place = this.find(`#${this.verb}-${input}:enabled`) ?? this.find(`#${this.verb}-${this.way}`);
    this.find(`#${place.id}-error`).textContent = error;
    place.ariaInvalid = "true";
    place.closest("details")?.setAttribute("open", "");
    // An input that the message advises is brought into sight.
    for (const label of this.form.querySelectorAll("details label")) {
      const name = (label.querySelector("span") ?? label).textContent.trim();
      if (error.includes(`“${name}”`)) label.closest("details").open = true;
    }
  }

  clearErrors() {
    for (const error of this.form.querySelectorAll(".error")) error.textContent = "";
    for (const input of this.form.elements) input.ariaInvalid = null;
  }

  async download(button) {
    button.ariaBusy = "true";
    const blob = await this.contents(button.dataset.download);
    button.ariaBusy = null;
    if (!blob) return;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(blob);
    link.download = button.dataset.name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}
