const newGame = find("#new-game");
const setting = new Setting(newGame);
const seats = [...newGame.querySelectorAll("[data-seat]")];
let isLeaving = false;

function showSeats() {
  for (const seat of seats) seat.hidden = Number(seat.dataset.seat) >= setting.value.players;
}

// Asks the server to make something, and goes to its page. A second tap meanwhile does nothing.
async function goToNew(form, url, body, waitText) {
  if (isLeaving) return;
  isLeaving = true;
  form.querySelector(".problem").textContent = "";
  try {
    location.assign((await waitingFor(waitText, request(url, body))).url);
  } catch (error) {
    form.querySelector(".problem").textContent = error.message;
    isLeaving = false;
  }
}

newGame.elements.players.addEventListener("change", showSeats);
newGame.addEventListener("submit", (event) => {
  event.preventDefault();
  const opponents = seats.filter((seat) => !seat.hidden).map((seat) => seat.querySelector("select").value);
  const waitText = "Getting the opponents ready. Each is compiled the first time, which can take half a minute.";
  goToNew(newGame, "/api/games", { setting: setting.value, opponents }, waitText);
});

find("#records").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (file?.size > data.mostBytes) {
    find("#load .problem").textContent = `The file is larger than the limit of ${data.mostBytes / 2 ** 20} MB.`;
  } else if (file) await goToNew(find("#load"), "/api/records", file, "Reading the file.");
  // Or the same file, once it is mended, could not be chosen again.
  target.value = "";
});

// By then the browser has put back any choices that it kept from an earlier visit.
addEventListener("pageshow", () => {
  showSeats();
  setting.resolve();
});
