import { setUpForecast } from "./forecast.js";
import { Question } from "./question.js";
import { setUpUpload } from "./upload.js";

const questions = [...document.querySelectorAll(".question")].map((part) => new Question(part));
const [forecast, ...uploads] = questions;
setUpForecast(forecast);
uploads.forEach(setUpUpload);

function showChosen() {
  const chosen = questions.find(({ verb }) => location.hash === `#${verb}`) ?? forecast;
  for (const question of questions) {
    question.section.hidden = question !== chosen;
    document.querySelector(`nav [href="#${question.verb}"]`).ariaCurrent =
      question === chosen ? "page" : null;
  }
  document.title = `${chosen.find("h1").textContent} · replicast`;
}

addEventListener("hashchange", showChosen);
showChosen();

// A browser would leave the page to show a file that is dropped where nothing takes it.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
