/** Reads a glTF file into a shape. */

import type { ArtFile, ModelLook } from "@hexshard/sdk";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { LoadingManager } from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { fetchOnce } from "../../fetch-art.ts";
import type { Shape } from "../models/shape.ts";
import { buildShape } from "./build.ts";

export async function loadGltf(file: ArtFile, look: ModelLook): Promise<Shape> {
  const content = await fetchOnce(file, "low");
  return buildShape(await parseGltf(await content.arrayBuffer(), look.links), look);
}

/** Rejects, with no request made, if the file names anything but `links` and what it embeds. */
export async function parseGltf(bytes: ArrayBuffer, links: ModelLook["links"]): Promise<GLTF> {
  // The manager hands over each URI in this normal form.
  const files = new Map([...links].map(([uri, file]) => [uri.normalize("NFC"), file]));
  // The loader carries on without an image that it could not get.
  let failure: Error | undefined;
  const manager = new LoadingManager().setURLModifier((uri) => {
    const linked = files.get(uri);
    if (linked) return linked.url;
    // It reads embedded images through blob: URLs of its own.
    if (/^(data|blob):/.test(uri)) return uri;
    throw (failure = new Error(`it names ${uri.slice(0, 200)}, which is not one of the game's files`));
  });
  manager.onError = (url) => {
    const name = [...files.values()].find((file) => file.url === url)?.path ?? "a file embedded in it";
    failure ??= new Error(`${name} could not be read`);
  };
  const gltf = await new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder).parseAsync(bytes, "");
  if (failure) throw failure;
  return gltf;
}
