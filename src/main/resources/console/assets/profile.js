// Draws the Profile screen's bar charts, each when it first comes into view.
import { findAll } from "./page.js";

const BAR_HEIGHT = 24;
const LONGEST_LABEL = 24;

/** @param {HTMLCanvasElement} canvas */
function draw(canvas) {
  const color = (name) => getComputedStyle(canvas).getPropertyValue(name);
  const labels = JSON.parse(canvas.dataset.labels);
  const short = (position) => (labels[position].length > LONGEST_LABEL ? `${labels[position].slice(0, LONGEST_LABEL - 8)}…${labels[position].slice(-8)}` : labels[position]);
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: "bar",
    data: { labels, datasets: [{ label: "Rows", data: JSON.parse(canvas.dataset.rows), backgroundColor: color("--blue"), borderRadius: 3, maxBarThickness: 14 }] },
    options: {
      indexAxis: "y",
      animation: false,
      locale: "en-US",
      maintainAspectRatio: false,
      plugins: { legend: { display: false } },
      scales: {
        x: { ticks: { color: color("--quiet"), precision: 0, maxTicksLimit: 5, maxRotation: 0 }, grid: { color: color("--rule") }, border: { display: false } },
        y: { ticks: { color: color("--ink"), autoSkip: false, callback: short }, grid: { display: false } },
      },
    },
  });
}

const observer = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    observer.unobserve(target);
    draw(target.querySelector("canvas"));
  }
});

function watchCharts() {
  for (const chart of findAll(".chart")) {
    chart.style.height = `${34 + BAR_HEIGHT * Number(chart.dataset.bars)}px`;
    observer.observe(chart);
  }
}

document.addEventListener("loaded", watchCharts);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", watchCharts);
watchCharts();
