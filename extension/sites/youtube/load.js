import(chrome.runtime.getURL("sites/youtube/main.js"));
