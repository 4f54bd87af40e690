// A button for each piece of code that is to be pasted. The newer clipboard API is missing on a page served without TLS.
for (const code of document.querySelectorAll("pre.paste")) {
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy the code" });
  button.onclick = () => {
    getSelection().selectAllChildren(code);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy it";
  };
  code.before(button);
}
