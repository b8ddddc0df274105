// A form that takes files. The browser holds them and sends them again with each correction, and
// it holds the downloads too, so the server keeps nothing.

import { UNREACHABLE } from "./question.js";

const BROKEN_OFF = `The analysis broke off, or a file has changed: choose it again. ${UNREACHABLE}`;

export function setUpUpload(question) {
  const { form, section, verb } = question;
  const picker = form.elements.files;
  const progress = question.find(".progress");
  let files = [];
  let downloads = {};
  let running;

  function choose(chosen) {
    if (!chosen.length) return;
    files = [...chosen];
    // So that choosing the same file again, once it is corrected, counts as a change.
    picker.value = "";
    question.find(".chosen").textContent =
      files[0].name + (files.length > 1 ? ` and ${files.length - 1} more` : "");
    question.fill("columns", "");
    analyse();
  }

  async function analyse() {
    running?.abort();
    if (!files.length) return;
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    if (bytes > form.dataset.mostBytes || files.length > form.dataset.mostFiles) {
      return fail({ error: form.dataset.tooMuch });
    }
    const body = new FormData(form);
    body.delete("files");
    for (const file of files) body.append("files", file);
    const { signal } = (running = new AbortController());
    offer({});
    question.clearErrors();
    question.find(".result").classList.add("stale");
    showProgress("Reading…");
    try {
      const response = await fetch(`/analyse/${verb}`, { method: "POST", body, signal });
      for await (const event of eventsOf(response)) {
        if (!signal.aborted) take(event);
      }
    } catch {
      // Reported below, unless a newer request has taken this one's place.
    }
    if (!signal.aborted && !progress.hidden) fail({ error: BROKEN_OFF });
  }

  function take(event) {
    if ("columns" in event) showColumns(event.columns);
    if (event.error) fail(event);
    if ("done" in event) showProgress("Working…", event.total ? event.done / event.total : null);
    if (event.opening) {
      question.fill("figures", "");
      question.showAnswer(event);
      showProgress("Drawing the figures…");
    }
    if ("figures" in event) question.fill("figures", event.figures);
    if (event.report) {
      offer({
        report: new Blob([event.report], { type: "text/html" }),
        table: new Blob([event.table], { type: "text/csv" }),
      });
      progress.hidden = true;
    }
  }

  function fail(problem) {
    running?.abort();
    progress.hidden = true;
    question.showError(problem, "files");
  }

  function showProgress(words, share = null) {
    const [bar, label] = progress.children;
    progress.hidden = false;
    label.textContent = words;
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
  }

  function showColumns(html) {
    const panel = question.find('[data-part="columns"]');
    const focused = panel.contains(document.activeElement) && document.activeElement.name;
    const wasOpen = panel.querySelector("details")?.open;
    question.fill("columns", html);
    if (wasOpen) panel.querySelector("details")?.setAttribute("open", "");
    if (focused) form.elements[focused]?.focus();
  }

  function offer(blobs) {
    downloads = blobs;
    for (const button of section.querySelectorAll("[data-download]")) {
      button.disabled = !blobs[button.dataset.download];
    }
  }

  form.addEventListener("change", ({ target }) => {
    if (target === picker) choose(picker.files);
    else analyse();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  section.addEventListener("dragover", () => section.classList.add("dragged"));
  section.addEventListener("dragleave", () => section.classList.remove("dragged"));
  section.addEventListener("drop", (event) => {
    section.classList.remove("dragged");
    const hasFolder = [...event.dataTransfer.items].some((it) => it.webkitGetAsEntry()?.isDirectory);
    if (hasFolder) fail({ error: "That is a folder. Open it, and drop the files that it holds." });
    else choose(event.dataTransfer.files);
  });
  question.find(".example").addEventListener("click", async () => {
    const response = await fetch(`/example/${verb}`).catch(() => null);
    if (!response?.ok) return fail({ error: UNREACHABLE });
    form.reset();
    choose([new File([await response.blob()], form.dataset.example)]);
  });
  question.onDownload((kind) => downloads[kind]);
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
