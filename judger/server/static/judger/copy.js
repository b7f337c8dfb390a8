// Makes each button with data-copy copy the text before it.
"use strict";

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.onclick = () => {
    getSelection().selectAllChildren(button.previousElementSibling);
    // navigator.clipboard does not exist on plain http.
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
  };
  button.onblur = () => (button.textContent = "Copy");
}
