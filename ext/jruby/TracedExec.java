package org.jruby.internal.rbsight;

import org.jruby.internal.runtime.methods.DynamicMethod;
import org.jruby.runtime.builtin.IRubyObject;

/** The method behind Kernel#exec and Process.exec, which replace the JVM without running its shutdown hooks. */
final class TracedExec extends TracedMethod {
    TracedExec(Recording recording, String id, DynamicMethod method) {
        super(recording, id, method);
    }

    @Override
    Node enter(Shadow shadow, IRubyObject self) {
        shadow.settle();
        recording.save();
        shadow.skip();
        return shadow.top;
    }
}
