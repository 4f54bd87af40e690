// Words and elements. Users' text only ever enters a page as text nodes.
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const listed = (items) => new Intl.ListFormat("en-GB").format(items);
const tileName = (numbers) => numbers.join("-");

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// A browser may refuse storage, as to a local file, and then only the reader's place or settings are lost.
function stored(access) {
  try {
    return access();
  } catch {
    return null;
  }
}
