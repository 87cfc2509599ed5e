import(chrome.runtime.getURL("sites/generic/main.js"));
