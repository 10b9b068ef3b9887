function switchTheme() {
  const {style} = document.documentElement;
  const isDark =
      style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
}

/**
 * Shows the chosen row's details, and keeps its key in the address so that a link can name a row.
 * @param {Choice} choice
 * @param {string[]} keys
 */
function followChoice(choice, keys) {
  const details = byId('details');
  choice.listeners.push(isNewlyChosen => {
    if (!isNewlyChosen) return;
    details.querySelector('article.chosen')?.classList.remove('chosen');
    byId(`${choice.chosen}-details`).classList.add('chosen');
    details.scrollTop = 0;
  });
  const keyInAddress = () => keys.find(key => `#${key}` === location.hash);
  choice.choose(keyInAddress() ?? keys[0]);

  choice.listeners.push(isNewlyChosen => {
    if (isNewlyChosen) history.replaceState(null, '', `#${choice.chosen}`);
  });
  addEventListener('hashchange', () => choice.choose(keyInAddress() ?? keys[0]));
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.addEventListener('click', event => {
      event.preventDefault();
      choice.choose(link.getAttribute('href')?.slice(1) ?? '');
      details.focus();
    });
  }
}

function start() {
  document.documentElement.classList.add('has-script');
  byId('theme').addEventListener('click', switchTheme);
  const choice = new Choice();
  const scene = document.getElementById('scene')?.textContent;
  if (scene) new Plot(JSON.parse(scene), choice);
  const table = document.getElementById('rows');
  if (table instanceof HTMLTableElement) followChoice(choice, new RowTable(table, choice).rows.map(keyOf));
}

start();
