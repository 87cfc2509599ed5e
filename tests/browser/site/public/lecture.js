document.querySelector("button").addEventListener("click", () => document.querySelector("video").requestFullscreen());
