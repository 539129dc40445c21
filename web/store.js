// Keeps one save for each game in IndexedDB. A save is too large for localStorage.

function inStore(mode, ask) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("sward");
    opening.onupgradeneeded = () => opening.result.createObjectStore("saves");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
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
