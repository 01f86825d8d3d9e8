/** Which photo goes under which face. The host never gets one. */

/** @import { Entry } from "../types" */

/** @typedef {{name: string, image: ImageBitmap}} Photo */

/** @param {string} path */
const stem = (path) => path.replace(/^.*[\\/]/, "").replace(/\.\w+(,.*)?$/, "");

export class Photos {
  /** @type {Photo[]} Those that wait for their landmarks. */
  #loose = [];
  /** @type {Photo | undefined} The last upload, if that was one photo and no more. */
  #alone;

  /**
   * @param {Photo[]} photos Of one upload.
   * @param {Entry[]} faces That they may be named after.
   * @param {Entry[]} meant Where no name matches, one photo can only be meant for these.
   * @returns Those of `photos` that have no face yet.
   */
  lay(photos, faces, meant) {
    /** @type {(photo: Photo, entries: Entry[]) => boolean} */
    const under = ({ image }, entries) => entries.map((entry) => (entry.photo = image)).length > 0;
    /** @param {Photo} photo */
    const namesakes = (photo) => faces.filter(({ name }) => stem(name) === stem(photo.name));
    const loose = [...this.#loose, ...photos].filter((photo) => !under(photo, namesakes(photo)));
    const [only, ...more] = photos.length ? photos : [this.#alone];
    const bare = meant.filter(({ photo }) => !photo);
    this.#loose = loose.filter((photo) => !(photo === only && !more.length && under(photo, bare)));
    this.#alone = photos.length === 1 && !meant.length ? photos[0] : undefined;
    return photos.filter((photo) => this.#loose.includes(photo));
  }
}
