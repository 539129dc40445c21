// Keeps one save for each game in IndexedDB. A save is too large for localStorage.

// A store that is locked or broken may never answer.
const PATIENCE_MS = 5000;

function inStore(mode, ask) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("sward");
    let isLate = false;
    const timer = setTimeout(() => (isLate = true) && reject(new Error("it did not answer")), PATIENCE_MS);
    opening.onupgradeneeded = () => opening.result.createObjectStore("saves");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      clearTimeout(timer);
      // A write that was given up must not land after a later one.
      if (isLate) return opening.result.close();
      const transaction = opening.result.transaction("saves", mode);
      const request = ask(transaction.objectStore("saves"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

const readSave = (game) => inStore("readonly", (saves) => saves.get(game));
const writeSave = (game, bytes) => inStore("readwrite", (saves) => saves.put(bytes, game));
