/** The page's one way to the speakers. It is opened by the first sound, so that a silent game costs nothing. */

let context: AudioContext | undefined;

/** Whether the browser would let a sound play. Until the first click or key it would hold them all back. */
export function isAudioAllowed(): boolean {
  return navigator.userActivation?.hasBeenActive ?? true;
}

export function audioContext(): AudioContext {
  if (context) return context;
  const opened = new AudioContext();
  // Some browsers resume only within a click or a key press.
  const resume = () => opened.state !== "running" && void opened.resume();
  for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, resume, { capture: true });
  resume();
  return (context = opened);
}

/** An element that plays a file as it arrives, with no need to hold it decoded. */
export function streamOf(url: string): MediaElementAudioSourceNode {
  const mediaElement = Object.assign(new Audio(), { crossOrigin: "anonymous", src: url });
  return new MediaElementAudioSourceNode(audioContext(), { mediaElement });
}

/** Also ends its download. */
export function closeStream(stream: MediaElementAudioSourceNode): void {
  stream.disconnect();
  stream.mediaElement.removeAttribute("src");
  stream.mediaElement.load();
}
