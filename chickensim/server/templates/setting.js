// The fields of setting.html.jinja in a form. The server resolves them, and `onRules` is given the options in force.
class Setting {
  constructor(form, onRules) {
    Object.assign(this, { form, onRules, fields: [...form.querySelectorAll("[data-option]")] });
    const { rules, players } = form.elements;
    for (const field of [rules, players, ...this.fields]) field.addEventListener("change", () => this.resolve());
  }

  get value() {
    const { rules, players } = this.form.elements;
    const changes = this.fields.filter(({ value }) => value.trim()).map(({ name, value }) => [name, value.trim()]);
    return { rules: rules.value, players: Number(players.value), changes: Object.fromEntries(changes) };
  }

  async resolve() {
    const asked = (this.latest = this.value);
    const problem = this.form.querySelector(".problem");
    const { description } = this.form.elements.rules.selectedOptions[0].dataset;
    const isChanged = Object.keys(asked.changes).some((option) => option !== "game_length");
    find("#rules-description").textContent = `${description}${isChanged ? " Your house rules change that." : ""}`;
    const options = await request("/api/rules", asked).catch((error) => error);
    if (asked !== this.latest) return;
    problem.textContent = options instanceof Error ? options.message : "";
    if (options instanceof Error) return;
    for (const field of this.fields) field.placeholder = options[field.name];
    this.onRules?.(options);
  }
}
