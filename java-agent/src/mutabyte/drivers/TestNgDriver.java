package mutabyte.drivers;

import mutabyte.agent.Driver;

import org.testng.IConfigurationListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestListener;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestNG;
import org.testng.xml.XmlSuite;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs TestNG classes, always whole: their tests share an instance and may depend on each other.
 */
public final class TestNgDriver implements Driver {
    private static final String WHOLE = "*";
    private static final String FACTORY = "org.testng.annotations.Factory";
    private static final List<String> MARKS = Arrays.asList("org.testng.annotations.Test", FACTORY);

    @Override
    public void run(Class<?> testClass, Selection selection, Listener listener)
            throws ReflectiveOperationException {
        if (!Annotations.onClass(testClass, MARKS) && !Annotations.onMember(testClass, MARKS)) {
            return;
        }
        // A new runner each time: its listeners remember failures.
        TestNG runner = new TestNG(false);
        runner.setVerbose(0);
        runner.setDataProviderThreadCount(1);
        if (selection.suiteFiles.isEmpty()) {
            Set<Class<?>> classes = new LinkedHashSet<>();
            for (String name : selection.setUpClasses) {
                classes.add(Class.forName(name, false, testClass.getClassLoader()));
            }
            classes.add(testClass);
            runner.setTestClasses(classes.toArray(new Class<?>[0]));
        } else {
            List<XmlSuite> suites = TestNgSuites.narrowed(selection.suiteFiles, testClass);
            if (suites.isEmpty()) {
                return;
            }
            runner.setXmlSuites(suites);
        }
        for (String name : selection.listeners) {
            runner.addListener(
                    (ITestNGListener)
                            Class.forName(name, true, testClass.getClassLoader())
                                    .getConstructor()
                                    .newInstance());
        }
        if (!selection.includedTags.isEmpty()) {
            runner.setGroups(String.join(",", selection.includedTags));
        }
        if (!selection.excludedTags.isEmpty()) {
            runner.setExcludedGroups(String.join(",", selection.excludedTags));
        }
        // A proxy fits every version's listener interfaces.
        Class<?>[] interfaces = {
            ITestListener.class, IConfigurationListener.class, IMethodInterceptor.class
        };
        runner.addListener(
                (ITestNGListener)
                        Proxy.newProxyInstance(
                                TestNG.class.getClassLoader(),
                                interfaces,
                                new Events(testClass, selection, listener)));
        listener.started(WHOLE, "", Kind.ATOMIC);
        runner.run();
        listener.finished(WHOLE, null);
    }

    private static final class Events implements InvocationHandler {
        private final Listener listener;
        private final Map<String, Integer> invocations = new HashMap<>();
        private final Class<?> testClass;
        private final Selection selection;
        private String running;

        Events(Class<?> testClass, Selection selection, Listener listener) {
            this.testClass = testClass;
            this.selection = selection;
            this.listener = listener;
        }

        private List<Object> wanted(List<?> methods) {
            List<Object> kept = new ArrayList<>(methods);
            kept.removeIf(method -> !isWanted(((IMethodInstance) method).getMethod()));
            return kept;
        }

        private boolean isWanted(ITestNGMethod method) {
            String name = method.getMethodName();
            boolean isOfAnother =
                    !(selection.suiteFiles.isEmpty() && selection.setUpClasses.isEmpty())
                            && !method.getRealClass().isAssignableFrom(testClass)
                            && !Annotations.onMember(testClass, Collections.singletonList(FACTORY));
            return !isOfAnother
                    && selection.acceptsMethod(testClass.getName(), name)
                    && selection.skipped.stream()
                            .noneMatch(id -> (id + "[").startsWith(name + "["));
        }

        @Override
        public synchronized Object invoke(Object proxy, Method event, Object[] arguments)
                throws ReflectiveOperationException {
            if (event.getDeclaringClass() == Object.class) {
                return event.getName().equals("equals")
                        ? (Object) (proxy == arguments[0])
                        : event.invoke(this);
            }
            ITestResult result =
                    arguments != null && arguments[0] instanceof ITestResult
                            ? (ITestResult) arguments[0]
                            : null;
            switch (event.getName()) {
                case "intercept":
                    return wanted((List<?>) arguments[0]);
                case "onTestStart":
                    start(result, Kind.TEST);
                    break;
                case "onTestSkipped":
                    if (isFromDataProvider(result.getThrowable())) {
                        fail(result);
                    }
                    finish(null);
                    break;
                case "onTestSuccess":
                case "onTestFailedButWithinSuccessPercentage":
                    finish(null);
                    break;
                case "onTestFailure":
                case "onTestFailedWithTimeout":
                case "onConfigurationFailure":
                    // TestNG 7 reports a failed configuration method through two overloads.
                    if (arguments.length == 1) {
                        fail(result);
                    }
                    break;
                default:
                    break;
            }
            return event.getReturnType() == boolean.class ? Boolean.TRUE : null;
        }

        /**
         * TestNG only skips a test whose data provider throws, though the mutant has been noticed.
         */
        private static boolean isFromDataProvider(Throwable cause) {
            if (cause == null || cause.toString().contains("org.testng.SkipException")) {
                return false;
            }
            for (StackTraceElement frame : cause.getStackTrace()) {
                if (frame.getMethodName().equals("invokeDataProvider")) {
                    return true;
                }
            }
            return false;
        }

        private void start(ITestResult result, Kind kind) {
            finish(null);
            String name = result.getName();
            int invocation = invocations.getOrDefault(name, 0) + 1;
            invocations.put(name, invocation);
            running = invocation == 1 ? name : name + "[" + invocation + "]";
            listener.started(running, "", kind);
        }

        private void fail(ITestResult result) {
            if (running == null) {
                start(result, Kind.CONTAINER);
            }
            finish(
                    result.getThrowable() == null
                            ? new AssertionError("failed without an exception")
                            : result.getThrowable());
        }

        private void finish(Throwable failure) {
            if (running != null) {
                listener.finished(running, failure);
                running = null;
            }
        }
    }
}
