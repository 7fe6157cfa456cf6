// Inside a page: boxes whose script draws other rows as the wheel turns, and that have nothing to scroll.

export const WHEEL = `
  const MIN_BOX = 100;
  const wheeled = new WeakSet();
  let turning;

  /** Whether the box took it, or one around it. A script that smooths the window's scrolling would take any. */
  function turn(box, deltaY) {
    const stop = (event) => event.stopPropagation();
    document.body.addEventListener("wheel", stop);
    // Some scripts read only the older measure, in which a notch of 50 pixels is 120.
    const how = { deltaY, wheelDeltaY: Math.round(-2.4 * deltaY), bubbles: true, cancelable: true };
    const isTaken = !box.dispatchEvent(new WheelEvent("wheel", how));
    document.body.removeEventListener("wheel", stop);
    return isTaken;
  }

  /** The wheel would move on what has been scrolled already, past the rounds that it was allowed. */
  const isScrolled = (box) => box && ((takesWheel.get(box) && box.scrollTop > 0) || isScrolled(box.parentElement));

  function isWheeled(box) {
    if (wheeled.has(box) || box.clientHeight < MIN_BOX || getComputedStyle(box).overflowY !== "hidden" || isScrolled(box)) return false;
    // A map takes the wheel too, but has few lines of text.
    return box.innerText?.split("\\n").length > 4 && turn(box, 1);
  }

  /** Turns the wheel over one box for as long as that shows more, and then over the next. */
  function wheel(hasAdded) {
    if (!hasAdded || !turning?.isConnected) turning = all("*").find(isWheeled);
    if (!turning) return undefined;
    wheeled.add(turning);
    actions++;
    turn(turning, strideOf({ element: turning, axis: DOWN }) / 2);
    return { id: idOf(turning), isUpward: false };
  }

  offer({ wheel });
`;
