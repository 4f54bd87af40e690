// What every page needs: its data, and requests to the server.
const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);
const waits = new Set();

const JUDGE_WAIT = "The judge is thinking. It is compiled the first time, which can take half a minute.";

// The cookie has the token now, and an address that is copied or shown should not.
if (new URLSearchParams(location.search).has("token")) history.replaceState(null, "", location.pathname);

// Says what is awaited, once that has taken long enough to be noticed.
async function waitingFor(text, promise) {
  const wait = { text };
  const tell = () => (find(".waiting").textContent = [...waits].at(-1)?.text ?? "");
  const timer = setTimeout(() => waits.add(wait) && tell(), 700);
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    waits.delete(wait);
    tell();
  }
}

// The server's answer. It is a POST if there is a body. A refusal is thrown, with the server's reason and `status`.
async function request(url, body) {
  const content = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(url, body === undefined ? {} : { method: "POST", body: content }).catch(() => {
    throw Error("The table cannot be reached. Is chickensim serve still running? Your games are saved.");
  });
  const answer = await response.json().catch(() => ({ error: `The server answered: ${response.statusText}.` }));
  if (!response.ok) throw Object.assign(Error(answer.error), { status: response.status });
  return answer;
}

// For a button that would act again, or that may appear under the finger. The second tap of a double tap is ignored.
function onTap(element, action) {
  element.addEventListener("click", (event) => {
    if (event.detail < 2 && element.getAttribute("aria-disabled") !== "true") action();
  });
  return element;
}

function button(className, ...children) {
  return Object.assign(html("button", className, ...children), { type: "button" });
}

// Each row starts with its heading. `total` is a last row that is set apart.
function figures(className, heads, rows, total) {
  const row = (cells, tag = "td") => html("tr", "", ...cells.map((cell, index) => html(index ? tag : "th", "", cell)));
  const parts = [html("thead", "", row(heads, "th")), html("tbody", "", ...rows.map((cells) => row(cells)))];
  return html("table", `figures ${className}`, ...parts, ...(total ? [html("tfoot", "", row(total))] : []));
}

const remembered = (key) => stored(() => JSON.parse(localStorage.getItem(key)));
const remember = (key, value) => stored(() => localStorage.setItem(key, JSON.stringify(value)));

// A page that the Back button brings out of the browser's memory would show a game as it no longer is.
addEventListener("pageshow", (event) => event.persisted && location.reload());
