// Shows in the table of contents which section is being read.

const links = [...document.querySelectorAll('.contents > div a')];
const sections = links.map((link) => document.getElementById(link.getAttribute('href')?.slice(1) ?? ''));

function markCurrent() {
  const begun = sections.findLastIndex((heading) => heading && heading.getBoundingClientRect().top < innerHeight / 4);
  for (const [at, link] of links.entries()) link.ariaCurrent = at === Math.max(0, begun) ? 'location' : null;
}

addEventListener('scroll', markCurrent, { passive: true });
markCurrent();
