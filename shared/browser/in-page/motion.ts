// Inside a page: animations that something waits for, as when old rows fade out before the next ones are put in.

export const MOTION = `
  /** After a click, what a script moves for longer than this is an ornament. */
  const MAX_MOTION_MS = 1500;
  /** After so long a rest, a script's animation is over. */
  const REST_MS = 150;
  /** The last click, until the page is scrolled. */
  let clicked;
  let steppedAt = -Infinity;
  const [motions, ornaments] = [new WeakMap(), new WeakSet()];

  /** A script animates by setting a style, or by scrolling, again and again. */
  function noteStep({ target }) {
    if ((actions && !clicked) || ornaments.has(target) || clicked?.control.contains(target)) return;
    const [at, known] = [now(), motions.get(target)];
    // A list that fades out and in again, click after click, makes many motions.
    const goesOn = known?.stage === actions + rebuilds && at - known.at < REST_MS;
    const since = goesOn ? known.since : at;
    motions.set(target, { since, at, stage: actions + rebuilds });
    if (clicked && at - since > MAX_MOTION_MS) ornaments.add(target);
    else steppedAt = at;
  }
  const styleObserver = new MutationObserver((records) => records.forEach(noteStep));

  const observeStyles = (root) => styleObserver.observe(root, { subtree: true, attributeFilter: ["style"] });
  observeStyles(document);

  function noteClick(control) {
    const within = roots();
    clicked = { control, within, changes, rebuilds, known: new Set(within.flatMap((root) => root.getAnimations())) };
    within.forEach(observeStyles);
    document.addEventListener("scroll", noteStep, true);
  }

  /** Those that loading or the last click began, besides a control's own ripple. */
  function animations() {
    const isCaused = (one) => !clicked || !(clicked.known.has(one) || clicked.control.contains(one.effect?.target ?? null));
    const within = clicked?.within ?? (actions ? [] : [document]);
    return within.flatMap((root) => root.getAnimations()).filter((one) => one.playState === "running" && isCaused(one));
  }
  /** A page may go on when any animation ends, but hardly for that of a thin bar of progress. */
  function mayLeadOn({ effect }) {
    const frames = effect?.getKeyframes() ?? [];
    const { width, height } = effect?.target?.getBoundingClientRect() ?? {};
    return frames.some(({ visibility }) => visibility === "visible") || Math.min(width, height) >= 16;
  }
  const endInMs = ({ effect, playState, playbackRate, currentTime }) =>
    playState !== "running" ? 0 : (playbackRate < 0 ? -currentTime : effect?.getComputedTiming().endTime - currentTime) / playbackRate;

  /**
   * Milliseconds until the next animation ends. Most are not worth the wait, since the content is there already.
   * One of \`earlier\` that has just ended needs a frame more, in which the page hears of it.
   */
  function motionInMs(earlier, isWanting) {
    // A click may change a label such as "Page 2" at once, and the rows later.
    const isDue = isWanting || (clicked && changes !== clicked.changes && rebuilds === clicked.rebuilds);
    let soonest = isDue && now() - steppedAt < REST_MS ? 0 : Infinity;
    for (const one of [...earlier, ...animations()])
      if ((isDue || (!clicked && mayLeadOn(one))) && endInMs(one) < soonest) soonest = Math.max(0, endInMs(one));
    // What is shown may then change by a style alone.
    if (soonest < Infinity) changesRead = -1;
    return soonest;
  }
`;
