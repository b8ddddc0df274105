import { Analysis } from "./analysis.js";
import { Forecast } from "./forecast.js";

const [first, ...others] = document.querySelectorAll(".question");
const questions = [new Forecast(first), ...others.map((section) => new Analysis(section))];
const named = (name) => questions.find(({ verb }) => verb === name);
const chosen = () => named(location.hash.slice(1)) ?? questions[0];

function showChosen() {
  for (const question of questions) {
    question.section.hidden = question !== chosen();
    document.querySelector(`nav [href="#${question.verb}"]`).ariaCurrent =
      question === chosen() ? "page" : null;
    question.remember();
  }
  document.title = `${chosen().find("h1").textContent} · replicast`;
}

function handOver(verb, files) {
  location.hash = verb;
  named(verb).files.files = [];
  named(verb).add("files", files);
}

addEventListener("hashchange", showChosen);
addEventListener("handover", ({ detail }) => handOver(detail.verb, detail.files));
showChosen();

// A browser would leave the page to show a file that is dropped where nothing takes it.
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    chosen().section.classList.toggle("dragged", name === "dragover");
    if (name !== "drop") return;
    const files = [...event.dataTransfer.files];
    if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      chosen().showError({ error: "That is a folder. Open it, and drop the files that it holds." });
    } else if (chosen() instanceof Forecast) {
      handOver(/\.(csv|tsv|xlsx?|ods|parquet)$/i.test(files[0].name) ? "plan" : "review", files);
    } else {
      const isPrior = chosen().form.elements.prior?.type === "file" && /\.json$/i.test(files[0].name);
      chosen().add(isPrior ? "prior" : "files", files);
    }
  });
}
