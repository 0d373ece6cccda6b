package org.jruby.internal.rbsight;

import org.jruby.Ruby;
import org.jruby.RubyModule;
import org.jruby.internal.runtime.methods.DynamicMethod;
import org.jruby.runtime.MethodIndex;
import org.jruby.runtime.callsite.CachingCallSite;

/**
 * An operator of Integer or Float. A call site that finds it built in does the arithmetic itself, in compiled code
 * even under --debug, so call sites are told that it is not. Core methods, which pick an algorithm by the answer, are
 * told the truth.
 */
final class TracedOperator extends TracedMethod {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    TracedOperator(Recording recording, String id, DynamicMethod method) {
        super(recording, id, method);
    }

    static boolean isOne(String id, DynamicMethod method) {
        if (!method.isBuiltin() || !MethodIndex.hasFastFixnumOps(id)) return false;

        RubyModule owner = Functions.ownerOf(method);
        Ruby runtime = owner.getRuntime();
        return owner == runtime.getInteger() || owner == runtime.getFloat() || id.equals("!=");
    }

    @Override
    public boolean isBuiltin() {
        Shadow shadow = recording.shadowOf(recording.runtime.getCurrentContext());
        shadow.settle();
        Class<?> asker = WALKER.getCallerClass();
        boolean forCore = asker == CachingCallSite.class || asker.getName().endsWith(".BimorphicCallSite")
                || asker.getPackageName().equals("org.jruby");
        shadow.skip();
        return forCore && delegate.isBuiltin();
    }
}
