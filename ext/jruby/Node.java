package org.jruby.internal.rbsight;

/**
 * A call path. One thread at a time adds to its figures, without a lock. The thread that saves may read them
 * meanwhile, and sees a table of children that is at worst a little old.
 */
final class Node {
    private static final Node[] NONE = new Node[1];

    final Function function;
    long calls;
    long amount;
    long suspended;
    /** How often a stretch of time ended here. Each holds the cost of one call or return of the hook. */
    long stretches;
    /** Open addressing, with at least one empty slot. */
    Node[] children = NONE;

    private int childCount;

    Node(Function function) {
        this.function = function;
    }

    Node find(Function callee) {
        Node[] slots = children;
        return slots[slotOf(slots, callee)];
    }

    synchronized Node findOrAdd(Function callee) {
        Node child = find(callee);
        if (child != null) return child;

        if (2 * (childCount + 1) > children.length) {
            Node[] grown = new Node[2 * children.length];
            for (Node old : children) {
                if (old != null) grown[slotOf(grown, old.function)] = old;
            }
            children = grown;
        }
        child = new Node(callee);
        children[slotOf(children, callee)] = child;
        childCount++;
        return child;
    }

    private static int slotOf(Node[] slots, Function function) {
        int mask = slots.length - 1;
        int slot = (function.serial * 0x9e3779b9 >>> 12) & mask;
        for (Node there; (there = slots[slot]) != null && there.function != function;) slot = (slot + 1) & mask;
        return slot;
    }
}
