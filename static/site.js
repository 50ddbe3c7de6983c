// Behaviour that any researcher's page can ask for with an attribute:
//   <button data-copy="text">      copies the text
//   <form data-confirm="Sure?">    asks before it is sent; also on a submit button
//   <button data-print>            opens the print dialog

/** @param {HTMLElement} button */
async function copy(button) {
  const text = button.dataset.copy ?? "";
  // The clipboard is closed to pages that a lab serves over plain HTTP.
  if (!navigator.clipboard) return void prompt("Copy this:", text);
  await navigator.clipboard.writeText(text);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (button) copy(button);
  if (target.closest("[data-print]")) print();
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.querySelector('[aria-invalid="true"]')?.focus();
