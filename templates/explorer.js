// Lists the doses that would qualify under the rule that the sliders set.
(() => {
  const part = (name) => document.getElementById(name ? `explorer-${name}` : "explorer");
  if (!part()) return;
  const data = JSON.parse(part("data").textContent);
  const reaches = (value, least) => value >= least * (1 - 1e-12);
  const levels = {};

  function passes(found, dose) {
    if (levels.pta && !reaches(found.probability[dose], levels.pta)) return false;
    if (!levels.fraction) return true;
    if (!found.tails) return reaches(found.mean[dose], levels.fraction);
    const column = data.fractions.findIndex((fraction) => reaches(fraction, levels.fraction));
    return reaches(found.tails[dose][column], levels.confidence);
  }

  function update() {
    const found = data.scenarios[part("scenario")?.selectedIndex ?? 0];
    const doses = data.doses.filter((_, dose) => passes(found, dose));
    part("result").textContent = doses.join(", ") || part("result").dataset.none;
    for (const [name, level] of Object.entries(levels)) {
      part(name).nextElementSibling.textContent = `${+(100 * level).toFixed(6)}%`;
    }
  }

  for (const name of ["fraction", "confidence", "pta"].filter(part)) {
    // The stated level need not be a whole percentage, so it is kept apart from the slider until that moves.
    levels[name] = +part(name).dataset.stated;
    part(name).value = 100 * levels[name];
    part(name).addEventListener("input", () => {
      levels[name] = part(name).value / 100;
      update();
    });
  }
  data.scenarios.forEach(({ label }, index) => part("scenario")?.add(new Option(label, "", false, index === data.focus)));
  part("scenario")?.addEventListener("input", update);
  update();
  part().hidden = false;
})();
