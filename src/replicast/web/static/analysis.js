// A form whose work may take a while. The browser holds its files and sends them again with each
// correction, and it holds the downloads too, so the server keeps nothing.

import { Question, UNREACHABLE, removable } from "./question.js";

const BROKEN_OFF = `The analysis broke off, or a file has changed: choose it again. ${UNREACHABLE}`;
const TYPES = { report: "text/html", table: "text/csv", prior: "application/json" };
const MILLISECONDS_OF_QUIET = 500;

export class Analysis extends Question {
  // For each file input, its files. A data set of the package stands as its name.
  files = { files: [] };
  downloads = {};

  constructor(section) {
    super(section);
    section.addEventListener("change", ({ target }) => {
      if (target.type === "file") this.add(target.name, [...target.files]);
      else if (!target.matches("textarea, [type=text]") || this.typing) this.ask();
    });
    section.addEventListener("input", ({ target, inputType }) => {
      if (target.matches("textarea, [name=way]")) this.fill("choices", "");
      if (!target.matches("textarea, [type=text]")) return;
      this.wantsView = inputType?.startsWith("insertFrom");
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.ask(), MILLISECONDS_OF_QUIET);
    });
    Object.assign(this.files, history.state?.[this.verb]);
    // Choices of columns have no inputs until the first answer has made them.
    const remembered = this.remembered();
    this.set(remembered);
    this.showFiles();
    this.ask(remembered);
  }

  remember() {
    super.remember();
    try {
      // Unlike a browser's stores, the tab's history ends with the tab.
      history.replaceState({ ...history.state, [this.verb]: this.files }, "");
    } catch {
      // This browser keeps no files there.
    }
  }

  tryExample() {
    const { example } = JSON.parse(this.form.dataset.example);
    this.files = { files: example ? [example] : [] };
    this.fill("columns", "");
    this.showFiles();
    super.tryExample();
  }

  add(name, added) {
    if (!added.length) return;
    const picker = this.form.elements[name];
    // A file that is chosen again, once it is corrected, takes the place of its old self.
    const stays = (old) => picker.multiple && old.name && !added.some(({ name }) => name === old.name);
    picker.value = "";
    if (name === "files") this.set([["way", "files"]]);
    this.wantsView = true;
    this.replace(name, [...(this.files[name] ?? []).filter(stays), ...added]);
  }

  replace(name, files) {
    this.files[name] = files;
    if (name === "files") for (const part of ["columns", "choices"]) this.fill(part, "");
    this.showFiles();
    this.remember();
    this.ask();
  }

  showFiles() {
    for (const list of this.form.querySelectorAll("[data-chosen]")) {
      const name = list.dataset.chosen;
      const files = this.files[name] ?? [];
      const without = (file) => () => this.replace(name, files.filter((other) => other !== file));
      const items = files.map((file) => removable(file.name ?? file, without(file)));
      if (files.length > 1) items.unshift(removable(`all ${files.length} files`, () => this.replace(name, [])));
      list.replaceChildren(...items);
    }
  }

  isGiven(name) {
    return this.files[name]?.length ?? super.isGiven(name);
  }

  async ask(typed = this.typed) {
    clearTimeout(this.typing);
    this.typing = null;
    this.running?.abort();
    this.find(".progress").hidden = true;
    this.clearErrors();
    if (!this.isReady) return this.setAnswered(false);
    const { mostBytes, mostFiles, tooMuch } = document.body.dataset;
    const { files } = this.files;
    if (files.length > mostFiles || files.reduce((sum, { size = 0 }) => sum + size, 0) > mostBytes) {
      return this.fail({ error: tooMuch });
    }
    const { signal } = (this.running = new AbortController());
    this.offer({});
    this.dim();
    this.showProgress("Reading…");
    try {
      const request = { method: "POST", body: this.body(typed), signal };
      for await (const event of eventsOf(await fetch(`/analyse/${this.verb}`, request))) {
        if (!signal.aborted) this.take(event);
      }
    } catch {
      // Reported below, unless a newer request has taken this one's place.
    }
    if (!signal.aborted && !this.find(".progress").hidden) this.fail({ error: BROKEN_OFF });
  }

  body(typed) {
    const body = new FormData();
    for (const entry of typed) body.append(...entry);
    for (const [name, files] of Object.entries(this.files)) {
      if (this.form.elements[name].disabled) continue;
      for (const file of files) body.append(file.name ? name : "example", file);
    }
    // One new test is judged by the archive that came before it, unless a prior was chosen.
    if (this.way !== "files" && this.learned && !body.has("prior")) body.append("prior", this.learned);
    return body;
  }

  take(event) {
    if (event.instead) return this.handOver(event.instead);
    if ("columns" in event) this.fill("columns", event.columns);
    if (event.error) this.fail(event);
    if ("done" in event) this.showProgress("Working…", event.total ? event.done / event.total : null);
    if (event.opening) {
      this.fill("figures", "");
      this.showAnswer(event);
      this.showProgress("Drawing the figures…");
    }
    if ("figures" in event) this.fill("figures", event.figures);
    if (event.prior) this.learned = new File([(this.downloads.prior = event.prior)], "prior.json");
    if (event.report) {
      if (event.appendix) this.fill("appendix", event.appendix);
      this.offer({ ...this.downloads, ...event });
      this.find(".progress").hidden = true;
    }
  }

  handOver(verb) {
    const { files } = this.files;
    this.replace("files", []);
    dispatchEvent(new CustomEvent("handover", { detail: { verb, files } }));
  }

  fail(problem) {
    this.running?.abort();
    this.find(".progress").hidden = true;
    this.showError(problem);
  }

  showProgress(words, share = null) {
    const [bar, label] = this.find(".progress").children;
    this.find(".progress").hidden = false;
    label.textContent = words;
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
  }

  offer(downloads) {
    this.downloads = downloads;
    for (const button of this.section.querySelectorAll("[data-download]")) {
      button.disabled = !downloads[button.dataset.download];
    }
  }

  contents(kind) {
    return new Blob([this.downloads[kind]], { type: TYPES[kind] });
  }
}

// Each line of the response is JSON, or empty to keep the connection in use.
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let begun = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = read.value.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop();
    for (const line of lines) if (line) yield JSON.parse(line);
  }
}
